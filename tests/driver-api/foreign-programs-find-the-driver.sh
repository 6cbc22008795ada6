# `ferry run` puts libcuda.so.1, the compilers and a ptxas in reach, but only for the virtual GPU.
. "$(dirname "$0")/lib.sh"

cat >client.py <<'PYTHON'
import ctypes, subprocess, sys
cuda = ctypes.CDLL("libcuda.so.1")
ctypes.CDLL("libnvrtc.so.12").nvrtcVersion, ctypes.CDLL("libnvvm.so.4").nvvmVersion
assert b"release 12.8" in subprocess.check_output(["ptxas", "--version"])
options = "-m64 --opt-level 0 --gpu-name=sm_90 -o sample.cubin".split()
subprocess.run(["ptxas", *options, sys.argv[1]], check=True)
context, module, kernel = (ctypes.c_void_p() for _ in range(3))
assert cuda.cuInit(0) == cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
assert cuda.cuModuleLoadData(ctypes.byref(module), open("sample.cubin", "rb").read()) == 0
assert cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"sample") == 0
assert cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, None, None) == 0
assert cuda.cuCtxSynchronize() == 0
assert cuda.cuGetExportTable(None, None) == 801
PYTHON
exits 0 ferry run --trace trace.json python3 client.py "$source_dir/tests/ptx/sample.ptx"
diff out "$source_dir/tests/ptx/sample.out"
has err 'rebuild it with ferry-nvcc'
has trace.json '"sample"'
"$llvm/llvm-readelf" --symbols sample.cubin >symbols
has symbols ' 24 OBJECT .* grid$'

# A program that was linked with NVIDIA's libraries asks for their sonames as symbol versions.
for library in nvrtc.so.12:nvrtcVersion curand.so.10:curandGetVersion; do
  echo "int ${library#*:}(void) { return 1; }" >vendor.c
  "$llvm/clang" -shared vendor.c -Wl,-soname,"lib${library%:*}",--default-symver -o "${library%:*}"
done
cat >versions.c <<'C'
int nvrtcVersion(int *, int *), curandGetVersion(int *);
int main(void) { return nvrtcVersion(&(int){0}, &(int){0}) || curandGetVersion(&(int){0}); }
C
"$llvm/clang" versions.c ./nvrtc.so.12 ./curand.so.10 -o versions
exits 0 ferry run ./versions
same "$(<err)" ''
exits 0 ferry run ptxas --version
has out 'ptxas: ferry'
exits 0 ferry run sh -c 'ls "$(dirname "$(command -v nvcc)")/../lib64/libcudadevrt.a"'

FERRY_DEVICE=cuda exits 0 ferry run env
lacks out compat
[[ ! -e $own_toolkit/lib64/libcuda.so.1 && ! -e $FERRY_BUILD/lib/libcuda.so.1 ]] ||
  fail "a search path that users have would hide NVIDIA's driver"

# ferry's back end does not take ferry's driver for a GPU.
need_backend cuda
FERRY_CUDA_DRIVER=$own_toolkit/compat/libcuda.so.1 exits 0 ferry devices
lacks out 'cuda:0'
