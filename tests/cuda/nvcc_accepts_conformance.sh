# The CUDA conformance programs are ordinary CUDA: NVIDIA's compiler takes them too.
. "$(dirname "$0")/../lib.sh"
need nvcc
! nvcc --version | grep -q ferry || skip "nvcc is ferry's"

# As one file, each in a namespace of its own, which saves reading NVIDIA's headers for each.
folder=$source_dir/tests/conformance/cuda
{
  grep -h '^#include' "$folder"/*.cu | grep -v '\.def"'
  for source in "$folder"/*.cu; do
    printf 'namespace test_%s {\n#include "%s"\n}\n' "$(basename "$source" .cu)" "$source"
  done
} >all.cu
exits 0 nvcc -I"$folder" -arch=sm_90 --extended-lambda -c all.cu
