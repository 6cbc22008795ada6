# lib/ferry/cuda, a folder with the shape of a CUDA toolkit. The driver takes the CUDA and HIP headers
# from it, and build systems that look for a toolkit accept it.
set(toolkit lib/ferry/cuda)
ferry_files(. ${toolkit}/include)

function(toolkit_file path content)
  file(CONFIGURE OUTPUT ${FERRY_ROOT}/${toolkit}/${path} CONTENT "${content}" @ONLY)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES ${FERRY_ROOT}/${toolkit}/${path} DESTINATION ${toolkit}/${folder})
endfunction()

# Headers that are other names for `header`.
function(header_aliases header)
  foreach(alias IN LISTS ARGN)
    toolkit_file(include/${alias} "#include <${header}>\n")
  endforeach()
endfunction()

header_aliases(cuda_runtime.h builtin_types.h channel_descriptor.h common_functions.h
               cuda_profiler_api.h device_atomic_functions.h device_functions.h
               device_launch_parameters.h device_types.h driver_functions.h math_functions.h
               sm_20_atomic_functions.h sm_30_intrinsics.h sm_60_atomic_functions.h)
header_aliases(vector_types.h vector_functions.h)
header_aliases(cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h
               hip/hip_cooperative_groups.h)
header_aliases(cuda_fp16.h hip/hip_fp16.h)
header_aliases(hip/hip_runtime.h hip/device_functions.h hip/hip_common.h hip/math_functions.h)
header_aliases(hip/hip_runtime_api.h hip/hip_version.h)

# Headers of what ferry leaves out. They name it, and hide a vendor's own copies.
function(left_out feature)
  foreach(header IN LISTS ARGN)
    toolkit_file(include/${header} "#error \"ferry does not support ${feature}\"\n")
  endforeach()
endfunction()

set(thrust binary_search complex copy count device_ptr device_vector execution_policy extrema fill
           find for_each functional generate host_vector inner_product random reduce remove scan
           sequence sort transform transform_reduce tuple unique version
           iterator/constant_iterator iterator/counting_iterator iterator/zip_iterator)
list(TRANSFORM thrust REPLACE ".+" "thrust/\\0.h")
left_out(Thrust ${thrust})
left_out(CUB cub/cub.cuh hipcub/hipcub.hpp rocprim/rocprim.hpp)
left_out(libcu++ cuda/atomic cuda/barrier cuda/pipeline cuda/std/atomic cuda/std/type_traits)
left_out(cuBLAS cublas.h cublas_v2.h cublasLt.h)
left_out(cuFFT cufft.h cufftXt.h)
left_out(cuRAND curand.h curand_kernel.h)
left_out(cuSPARSE cusparse.h cusparse_v2.h)
left_out(cuSOLVER cusolverDn.h cusolverSp.h)
left_out(cuDNN cudnn.h)
left_out(NCCL nccl.h)
left_out(NPP npp.h)
left_out(NVTX nvToolsExt.h nvtx3/nvToolsExt.h)
left_out("run-time compilation" nvrtc.h hip/hiprtc.h)
left_out("tensor cores" mma.h rocwmma/rocwmma.hpp)
left_out("asynchronous copies in kernels" cuda_pipeline.h cooperative_groups/memcpy_async.h)
left_out("dynamic parallelism" cuda_device_runtime_api.h)
left_out("graphics interoperability" cuda_gl_interop.h)
left_out("the ROCm libraries" hipblas/hipblas.h hipfft/hipfft.h hiprand/hiprand.h
         hiprand/hiprand_kernel.h hipsparse/hipsparse.h rocblas/rocblas.h)

ferry_link(${toolkit}/bin/nvcc ../../../../bin/ferry)
ferry_link(${toolkit}/lib lib64)
ferry_link(bin/ferry-hipcc ferry)
# Linker scripts stand for the runtime library (src/api/cuda). The other two have nothing to hold.
foreach(name libcudart.so libcudart_static.a libamdhip64.so)
  toolkit_file(lib64/${name} "INPUT(libferry-cuda-filter.so)\n")
endforeach()
toolkit_file(lib64/libcudadevrt.a "!<arch>\n")
toolkit_file(lib64/libnvidia-ml.a "!<arch>\n")
toolkit_file(nvvm/libdevice/README "CMake looks for this folder. The device libraries are in lib/ferry.\n")
