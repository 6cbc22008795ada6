# lib/ferry/cuda, a folder with the shape of a CUDA toolkit. The driver takes the CUDA and HIP headers
# from it, and build systems that look for a toolkit accept it.
set(toolkit lib/ferry/cuda)
# A header that an earlier build left would hide the real one of that name, such as Thrust's.
file(REMOVE_RECURSE ${FERRY_ROOT}/${toolkit}/include)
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
header_aliases(cublas_v2.h cublas_api.h)
header_aliases(cufftXt.h cudalibxt.h)
header_aliases(curand_kernel.h curand_normal.h curand_uniform.h curand_philox4x32_x.h)
header_aliases(cuda_runtime.h cuda_device_runtime_api.h cuda_texture_types.h surface_types.h
               texture_fetch_functions.h texture_types.h)
header_aliases(nvtx3/nvToolsExt.h nvToolsExt.h)
header_aliases(nvtx3/nvToolsExtCudaRt.h nvToolsExtCudaRt.h)
header_aliases(vector_types.h vector_functions.h)
header_aliases(cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h
               hip/hip_cooperative_groups.h)
header_aliases(cuda_fp16.h hip/hip_fp16.h)
header_aliases(cuda_pipeline.h cuda_pipeline_primitives.h)
header_aliases(cuda_awbarrier_primitives.h cuda_awbarrier.h)
header_aliases(hip/hip_bf16.h hip/hip_bfloat16.h)
header_aliases(hip/hip_runtime.h hip/device_functions.h hip/hip_common.h hip/math_functions.h)
header_aliases(hip/hip_runtime_api.h hip/hip_version.h)

ferry_link(${toolkit}/bin/nvcc ../../../../bin/ferry)
ferry_link(${toolkit}/lib lib64)
ferry_link(bin/ferry-hipcc ferry)

# Linker scripts give the vendors' names to the filter of libferry-LIBRARY (ferry_filter).
function(link_names library)
  foreach(name IN LISTS ARGN)
    toolkit_file(lib64/lib${name}.so "INPUT(libferry-${library}-filter.so)\n")
    toolkit_file(lib64/lib${name}_static.a "INPUT(libferry-${library}-filter.so)\n")
  endforeach()
endfunction()

link_names(cuda cudart amdhip64)
link_names(cuda-driver cuda)
link_names(blas cublas cublasLt hipblas)
link_names(rand curand hiprand)
link_names(fft cufft hipfft)
link_names(nvrtc nvrtc)
link_names(nvvm nvvm)
# For programs that open the runtime by its name in NVIDIA's toolkit.
ferry_link(${toolkit}/lib64/libcudart.so.12 libferry-cuda-filter.so)
# These have nothing to hold.
foreach(name cudadevrt culibos nvidia-ml nvToolsExt)
  toolkit_file(lib64/lib${name}.a "!<arch>\n")
endforeach()
