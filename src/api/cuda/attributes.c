#include "api/cuda/attributes.h"

cudaLaunchAttributeValue cuda_attributes_get(const cuda_attributes *attributes,
                                             cudaLaunchAttributeID id) {
  for (size_t i = attributes->count; i--;)
    if (attributes->items[i].id == id)
      return attributes->items[i].val;
  return (cudaLaunchAttributeValue){.pad = {0}};
}

void cuda_attributes_set(cuda_attributes *attributes, cudaLaunchAttributeID id,
                         const cudaLaunchAttributeValue *value) {
  for (size_t i = 0; i < attributes->count; i++)
    if (attributes->items[i].id == id) {
      attributes->items[i].val = *value;
      return;
    }
  FERRY_PUSH(attributes, (cudaLaunchAttribute){.id = id, .val = *value});
}

cuda_attributes cuda_attributes_copy(const cuda_attributes *attributes) {
  cuda_attributes copy = {0};
  for (size_t i = 0; i < attributes->count; i++)
    cuda_attributes_set(&copy, attributes->items[i].id, &attributes->items[i].val);
  return copy;
}
