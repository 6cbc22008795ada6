/* The launch attributes that a stream or a graph's kernel keeps. */
#pragma once

#include "api/cuda/call.h"

typedef FERRY_LIST(cudaLaunchAttribute) cuda_attributes;

/* All zeros if it was never set. */
cudaLaunchAttributeValue cuda_attributes_get(const cuda_attributes *attributes,
                                             cudaLaunchAttributeID id);
void cuda_attributes_set(cuda_attributes *attributes, cudaLaunchAttributeID id,
                         const cudaLaunchAttributeValue *value);
/* Release the copy's items with free. */
cuda_attributes cuda_attributes_copy(const cuda_attributes *attributes);
