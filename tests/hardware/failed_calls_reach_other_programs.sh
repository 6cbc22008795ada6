. "$(dirname "$0")/faults.bash"

archs=sm_90,gfx90a
ferry cc --gpu=$archs -O1 -c "$here/doors/loader.c"
ferry cc --gpu=$archs -O1 -fsanitize=leak loader.o -o loader
ferry cc -fopenmp --offload-arch=$archs -O1 -fPIC -shared "$here/doors/openmp.c" -o openmp.so
ferry cc -fsanitize=leak "$here/doors/plugin_host.c" -lcudart -o plugin-host
ferry c++ --offload-arch=$archs -O1 -c "$here/doors/cuda.cu"
ferry c++ --offload-arch=$archs -O1 -fsanitize=leak cuda.o -o cuda
export STANDIN_EXPECT_CLEAN=1 LSAN_OPTIONS=exitcode=98 OMP_TARGET_OFFLOAD=mandatory

for backend in "${backends[@]}"; do
  use_standin "$backend"
  sweep ./loader
  sweep ./plugin-host ./openmp.so
  sweep ./cuda
done

if [[ ${backends[0]} == cuda ]]; then
  for function in cuMemcpy3DAsync cuMemsetD2D8Async cuLaunchKernelEx; do
    has all-calls $function
  done
fi
