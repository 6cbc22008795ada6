# On an NVIDIA GPU the libraries hand their arguments to NVIDIA's as they are. So each function must
# have the type that NVIDIA's headers give it, and each constant the value.
. "$(dirname "$0")/../lib.sh"
need_toolkit include/cublasLt.h include/curand.h include/cufft.h

own=$FERRY_BUILD/lib/ferry/cuda/include
headers=(library_types.h cublas_v2.h cublasLt.h cublasXt.h curand.h cufft.h cufftXt.h)
{
  printf '#include <%s>\n' cstdio typeinfo "${headers[@]}"
  echo 'int main() {'
  # NVIDIA's headers lack the first two names, and overload the others.
  "$llvm/llvm-nm" -D --defined-only -j "$FERRY_BUILD"/lib/libferry-{blas,rand,fft}.so |
    grep -oE '^cu[A-Za-z0-9_]+' | grep -vE 'cufft(Plan|Estimate)Many64|cublasGemm.*Ex' |
    sed 's/.*/printf("& %s\\n", typeid(&).name());/'
  # CUDA 13 has dropped these errors of cuFFT.
  (cd "$own" && grep -ohE '\bCU[A-Z0-9_]+ =' "${headers[@]}") | tr -d ' =' |
    grep -vE 'CUFFT_(INCOMPLETE|PARSE|LICENSE)' | sed 's/.*/printf("& %d\\n", (int)&);/'
  echo '}'
} >print.cpp
"$llvm/clang++" -w -I"$own" print.cpp -o ours
"$llvm/clang++" -w -I"$toolkit/include" print.cpp -o theirs
./ours >ours.txt
has ours.txt '^cublasZher2k_v2 .*cublasFillMode_t'
has ours.txt '^CUBLASLT_EPILOGUE_BGRADB 512'
./theirs | diff ours.txt -
