/* Resources of the program that live as long as the graphs that use them. */
#include "api/cuda/graph.h"
#include "api/cuda/handles.h"
#include "api/cuda/host_call.h"

struct CUuserObject_st {
  _Atomic uint64_t references;
  cudaHostFn_t destroy;
  void *data;
};

void cuda_user_object_retain(cudaUserObject_t object, unsigned count) {
  object->references += count;
}

void cuda_user_object_release(cudaUserObject_t object, unsigned count) {
  if (atomic_fetch_sub(&object->references, count) != count)
    return;
  cuda_handle_remove(object);
  cuda_host_call_nested(object->destroy, object->data);
  free(object);
}

CUDA_CALL(UserObjectCreate,
          (cudaUserObject_t * out_object, void *data, cudaHostFn_t destroy, unsigned references,
           unsigned flags),
          (out_object, data, destroy, references, flags)) {
  CUDA_REQUIRE(out_object && destroy && references && flags == cudaUserObjectNoDestructorSync);
  cudaUserObject_t object = ferry_alloc(1, sizeof *object);
  *object = (struct CUuserObject_st){.references = references, .destroy = destroy, .data = data};
  cuda_handle_add(object, CUDA_USER_OBJECT);
  *out_object = object;
  return cudaSuccess;
}

CUDA_CALL(UserObjectRetain, (cudaUserObject_t object, unsigned count), (object, count)) {
  CUDA_TRY(cuda_handle_check(object, CUDA_USER_OBJECT));
  CUDA_REQUIRE(count && count <= INT_MAX);
  cuda_user_object_retain(object, count);
  return cudaSuccess;
}

CUDA_CALL(UserObjectRelease, (cudaUserObject_t object, unsigned count), (object, count)) {
  CUDA_TRY(cuda_handle_check(object, CUDA_USER_OBJECT));
  CUDA_REQUIRE(count && count <= object->references);
  cuda_user_object_release(object, count);
  return cudaSuccess;
}

static struct cuda_holding *find_holding(cudaGraph_t graph, cudaUserObject_t object) {
  for (size_t i = 0; i < graph->holdings.count; i++)
    if (graph->holdings.items[i].object == object)
      return &graph->holdings.items[i];
  return NULL;
}

CUDA_CALL(GraphRetainUserObject,
          (cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags),
          (graph, object, count, flags)) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  CUDA_TRY(cuda_handle_check(object, CUDA_USER_OBJECT));
  CUDA_REQUIRE(count && count <= INT_MAX && flags <= cudaGraphUserObjectMove);
  if (flags != cudaGraphUserObjectMove)
    cuda_user_object_retain(object, count);
  struct cuda_holding *holding = find_holding(graph, object);
  if (holding)
    holding->count += count;
  else
    FERRY_PUSH(&graph->holdings, (struct cuda_holding){object, count});
  return cudaSuccess;
}

CUDA_CALL(GraphReleaseUserObject, (cudaGraph_t graph, cudaUserObject_t object, unsigned count),
          (graph, object, count)) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  struct cuda_holding *holding = find_holding(graph, object);
  CUDA_REQUIRE(holding && count && count <= holding->count);
  holding->count -= count;
  if (!holding->count)
    *holding = graph->holdings.items[--graph->holdings.count];
  cuda_user_object_release(object, count);
  return cudaSuccess;
}
