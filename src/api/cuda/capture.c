#include "api/cuda/capture.h"
#include "api/cuda/graph.h"
#include "api/cuda/handles.h"

struct cuda_capture {
  unsigned long long id;
  cudaGraph_t graph;
  bool owns_graph, spoiled;
  enum cudaStreamCaptureMode mode;
  const struct cuda_thread *thread;
  FERRY_LIST(cudaStream_t) streams; /* the first is where it began */
  cuda_node_list loose_ends;        /* those of streams that were destroyed */
  struct cuda_capture *next;
};

/* It is not held while a graph is released. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct cuda_capture *) captures;

/* Returns the result of `call`, made under the lock. */
#define RETURN_LOCKED(call)                                                                        \
  do {                                                                                             \
    pthread_mutex_lock(&lock);                                                                     \
    cudaError_t locked_error_ = (call);                                                            \
    pthread_mutex_unlock(&lock);                                                                   \
    return locked_error_;                                                                          \
  } while (0)

static cudaError_t spoil(struct cuda_capture *capture, cudaError_t error, const char *why) {
  capture->spoiled = true;
  return cuda_fail(error, "%s", why);
}

static cudaError_t check_intact(const struct cuda_capture *capture) {
  if (!capture || capture->spoiled)
    return cuda_fail(cudaErrorStreamCaptureInvalidated, "an earlier call spoiled the capture");
  return cudaSuccess;
}

static struct cuda_capture *capture_of(cudaEvent_t event) {
  struct cuda_capture *capture = captures;
  while (capture && capture->id != event->capture_id)
    capture = capture->next;
  return capture;
}

static void add_ends(cuda_node_list *ends, const cudaGraphNode_t *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!cuda_nodes_have(ends, nodes[i]))
      FERRY_PUSH(ends, nodes[i]);
}

static void join(struct cuda_capture *capture, cudaStream_t stream) {
  FERRY_PUSH(&capture->streams, stream);
  stream->capture = capture;
}

static void detach(cudaStream_t stream) {
  stream->capture = NULL;
  free(stream->capture_ends.items);
  stream->capture_ends = (cuda_node_list){0};
}

/* --- What a capture forbids. */

static cudaError_t forbid_in(cudaStream_t stream) {
  if (stream->capture)
    return spoil(stream->capture, cudaErrorStreamCaptureUnsupported, "the stream is capturing");
  for (struct cuda_capture *capture = captures; capture; capture = capture->next)
    for (size_t i = 0; stream->is_legacy && i < capture->streams.count; i++) {
      cudaStream_t other = capture->streams.items[i];
      if (other->context == stream->context && !(other->flags & cudaStreamNonBlocking))
        return spoil(capture, cudaErrorStreamCaptureImplicit,
                     "the default stream follows a stream that is capturing");
    }
  return cudaSuccess;
}

cudaError_t cuda_capture_forbid_in(cudaStream_t stream) {
  if (!captures)
    return cudaSuccess;
  RETURN_LOCKED(forbid_in(stream));
}

static cudaError_t forbid_event(cudaEvent_t event) {
  struct cuda_capture *capture = capture_of(event);
  if (capture)
    return spoil(capture, cudaErrorCapturedEvent, "the event is part of a capture");
  return cuda_fail(cudaErrorInvalidValue, "the event was last recorded in a capture, now ended");
}

cudaError_t cuda_capture_forbid_event(cudaEvent_t event) {
  if (!event->capture_id)
    return cudaSuccess;
  RETURN_LOCKED(forbid_event(event));
}

static cudaError_t forbid_wait(const struct cuda_context *context) {
  for (struct cuda_capture *capture = captures; capture; capture = capture->next)
    if (capture->streams.items[0]->context == context)
      return spoil(capture, cudaErrorStreamCaptureUnsupported,
                   "a stream of the device is capturing");
  return cudaSuccess;
}

cudaError_t cuda_captures_forbid_wait(const struct cuda_context *context) {
  if (!captures)
    return cudaSuccess;
  RETURN_LOCKED(forbid_wait(context));
}

static cudaError_t forbid_unsafe(void) {
  for (struct cuda_capture *capture = captures; capture; capture = capture->next) {
    bool own = capture->thread == &cuda_thread && capture->mode != cudaStreamCaptureModeRelaxed;
    bool global = capture->mode == cudaStreamCaptureModeGlobal &&
                  cuda_thread.capture_mode == cudaStreamCaptureModeGlobal;
    if (own || global)
      return spoil(capture, cudaErrorStreamCaptureUnsupported,
                   "a stream is capturing, and not with cudaStreamCaptureModeRelaxed");
  }
  return cudaSuccess;
}

cudaError_t cuda_captures_forbid_unsafe(void) {
  /* A library's own memory is not the program's concern. */
  if (!captures || cuda_thread.capture_mode == cudaStreamCaptureModeRelaxed ||
      cuda_thread.on_behalf)
    return cudaSuccess;
  RETURN_LOCKED(forbid_unsafe());
}

CUDA_CALL(ThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode * mode), (mode)) {
  CUDA_REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed);
  enum cudaStreamCaptureMode before = cuda_thread.capture_mode;
  cuda_thread.capture_mode = *mode;
  *mode = before;
  return cudaSuccess;
}

/* --- Adding to a capture. */

static cudaError_t add_node(cudaStream_t stream, const struct cuda_task *kept) {
  struct cuda_capture *capture = stream->capture;
  cuda_node_list *ends = &stream->capture_ends;
  CUDA_TRY(check_intact(capture));
  CUDA_TRY(cuda_graph_check_nodes(capture->graph, ends->items, ends->count));
  cudaGraphNode_t node = cuda_graph_add(capture->graph, ends->items, ends->count, kept);
  ends->count = 0;
  FERRY_PUSH(ends, node);
  return cudaSuccess;
}

cudaError_t cuda_capture_add(cudaStream_t stream, struct cuda_task *task) {
  struct cuda_task kept;
  CUDA_TRY(cuda_task_keep(task, &kept));
  if (task->params.type == cudaGraphNodeTypeMemAlloc)
    task->params.alloc.dptr = kept.params.alloc.dptr;
  pthread_mutex_lock(&lock);
  cudaError_t error = add_node(stream, &kept);
  pthread_mutex_unlock(&lock);
  if (error)
    cuda_task_free(&kept);
  return error;
}

static cudaError_t record(cudaStream_t stream, cudaEvent_t event) {
  struct cuda_capture *capture = stream->capture;
  CUDA_TRY(check_intact(capture));
  event->capture_id = capture->id;
  event->capture_ends.count = 0;
  add_ends(&event->capture_ends, stream->capture_ends.items, stream->capture_ends.count);
  return cudaSuccess;
}

cudaError_t cuda_capture_record(cudaStream_t stream, cudaEvent_t event) {
  RETURN_LOCKED(record(stream, event));
}

static cudaError_t await(cudaStream_t stream, cudaEvent_t event) {
  if (!event->capture_id && !event->point)
    return cudaSuccess;
  if (!event->capture_id && stream->capture)
    return spoil(stream->capture, cudaErrorStreamCaptureIsolation,
                 "the event is not part of the capture; cudaEventWaitExternal allows that");
  struct cuda_capture *capture = capture_of(event);
  if (!capture)
    return forbid_event(event);
  CUDA_TRY(check_intact(capture));
  if (stream->is_legacy)
    return spoil(capture, cudaErrorStreamCaptureImplicit, "the default stream cannot capture");
  if (stream->capture && stream->capture != capture)
    return spoil(stream->capture, cudaErrorStreamCaptureMerge, "the event is of another capture");
  if (!stream->capture)
    join(capture, stream);
  add_ends(&stream->capture_ends, event->capture_ends.items, event->capture_ends.count);
  return cudaSuccess;
}

cudaError_t cuda_capture_await(cudaStream_t stream, cudaEvent_t event) {
  RETURN_LOCKED(await(stream, event));
}

/* --- Beginning and ending. */

static cudaError_t begin(cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t *after,
                         size_t count, enum cudaStreamCaptureMode mode) {
  static unsigned long long last_id;
  CUDA_REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if (stream->is_legacy)
    return cuda_fail(cudaErrorStreamCaptureUnsupported, "the default stream cannot capture");
  if (stream->capture)
    return cuda_fail(cudaErrorIllegalState, "the stream is capturing already");
  struct cuda_capture *capture = ferry_alloc(1, sizeof *capture);
  *capture = (struct cuda_capture){.graph = graph ?: cuda_graph_create(),
                                   .owns_graph = !graph,
                                   .mode = mode,
                                   .thread = &cuda_thread};
  cuda_graph_retain(capture->graph);
  pthread_mutex_lock(&lock);
  capture->id = ++last_id;
  capture->next = captures;
  captures = capture;
  join(capture, stream);
  add_ends(&stream->capture_ends, after, count);
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

CUDA_STREAM_FORWARD(StreamBeginCapture, (cudaStream_t handle, enum cudaStreamCaptureMode mode),
                    begin(handle, NULL, NULL, 0, mode))

CUDA_STREAM_CALL(StreamBeginCaptureToGraph,
                 (cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t *after,
                  const cudaGraphEdgeData *edges, size_t count, enum cudaStreamCaptureMode mode),
                 (handle, graph, after, edges, count, mode)) {
  (void)edges; /* see cuda_graph_add */
  CUDA_TRY(cuda_graph_check_nodes(graph, after, count));
  return begin(handle, graph, after, count, mode);
}

/* The caller holds the lock. */
static void stop(struct cuda_capture *capture) {
  for (size_t i = 0; i < capture->streams.count; i++)
    detach(capture->streams.items[i]);
  if (captures == capture)
    captures = capture->next;
  for (struct cuda_capture *other = captures; other; other = other->next)
    if (other->next == capture)
      other->next = capture->next;
}

static void destroy(struct cuda_capture *capture, bool keep_graph) {
  if (capture->owns_graph && !keep_graph)
    cuda_graph_release(capture->graph);
  cuda_graph_release(capture->graph);
  free(capture->streams.items);
  free(capture->loose_ends.items);
  free(capture);
}

void cuda_capture_leave(cudaStream_t stream) {
  pthread_mutex_lock(&lock);
  struct cuda_capture *capture = stream->capture;
  bool began_here = capture && capture->streams.items[0] == stream;
  if (began_here) {
    stop(capture);
  } else if (capture) {
    add_ends(&capture->loose_ends, stream->capture_ends.items, stream->capture_ends.count);
    for (size_t i = capture->streams.count; i--;)
      if (capture->streams.items[i] == stream)
        capture->streams.items[i] = capture->streams.items[--capture->streams.count];
    detach(stream);
  }
  pthread_mutex_unlock(&lock);
  if (began_here)
    destroy(capture, false);
}

/* The first stream must follow the last work of all the others. */
static cudaError_t check_joined(struct cuda_capture *capture) {
  cuda_node_list *others = &capture->loose_ends;
  const cuda_node_list *ends = &capture->streams.items[0]->capture_ends;
  for (size_t i = 1; i < capture->streams.count; i++) {
    const cuda_node_list *more = &capture->streams.items[i]->capture_ends;
    add_ends(others, more->items, more->count);
  }
  CUDA_TRY(cuda_graph_check_nodes(capture->graph, ends->items, ends->count));
  CUDA_TRY(cuda_graph_check_nodes(capture->graph, others->items, others->count));
  if (!cuda_graph_precedes(capture->graph, others, ends))
    return cuda_fail(cudaErrorStreamCaptureUnjoined,
                     "another stream has work that this one does not wait for");
  return cudaSuccess;
}

CUDA_STREAM_CALL(StreamEndCapture, (cudaStream_t handle, cudaGraph_t *out_graph),
                 (handle, out_graph)) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if (out_graph)
    *out_graph = NULL;
  pthread_mutex_lock(&lock);
  struct cuda_capture *capture = stream->capture;
  cudaError_t error;
  bool ends = false;
  if (!capture) {
    error = cuda_fail(cudaErrorIllegalState, "the stream is not capturing");
  } else if (capture->streams.items[0] != stream) {
    error = spoil(capture, cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
  } else if (capture->thread != &cuda_thread && capture->mode != cudaStreamCaptureModeRelaxed) {
    error = spoil(capture, cudaErrorStreamCaptureWrongThread, "another thread began the capture");
  } else {
    error = check_intact(capture) ?: check_joined(capture);
    stop(capture);
    ends = true;
  }
  pthread_mutex_unlock(&lock);
  if (!ends)
    return error;
  if (!error && out_graph)
    *out_graph = capture->graph;
  destroy(capture, !error && out_graph);
  return error;
}

/* --- Asking about a capture, and steering it. */

static cudaError_t describe(cudaStream_t handle, enum cudaStreamCaptureStatus *out_status,
                            unsigned long long *out_id, cudaGraph_t *out_graph,
                            const cudaGraphNode_t **out_ends, size_t *out_count) {
  CUDA_REQUIRE(out_status);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  pthread_mutex_lock(&lock);
  const struct cuda_capture *capture = stream->capture;
  *out_status = cudaStreamCaptureStatusNone;
  if (capture)
    *out_status =
        capture->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  if (out_id)
    *out_id = capture ? capture->id : 0;
  if (out_graph)
    *out_graph = capture ? capture->graph : NULL;
  if (out_ends)
    *out_ends = stream->capture_ends.items;
  if (out_count)
    *out_count = stream->capture_ends.count;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

static cudaError_t describe_edges(cudaError_t error, const cudaGraphEdgeData **out_edges) {
  if (out_edges)
    *out_edges = NULL; /* all are plain */
  return error;
}

#define INFO                                                                                       \
  cudaStream_t handle, enum cudaStreamCaptureStatus *out_status, unsigned long long *out_id,       \
      cudaGraph_t *out_graph, const cudaGraphNode_t **out_ends
#define DESCRIBE describe(handle, out_status, out_id, out_graph, out_ends, out_count)
CUDA_STREAM_FORWARD(StreamGetCaptureInfo, (INFO, size_t *out_count), DESCRIBE)
CUDA_STREAM_FORWARD(StreamGetCaptureInfo_v2, (INFO, size_t *out_count), DESCRIBE)
CUDA_STREAM_FORWARD(StreamGetCaptureInfo_v3,
                    (INFO, const cudaGraphEdgeData **out_edges, size_t *out_count),
                    describe_edges(DESCRIBE, out_edges))
CUDA_STREAM_FORWARD(StreamIsCapturing,
                    (cudaStream_t handle, enum cudaStreamCaptureStatus *out_status),
                    describe(handle, out_status, NULL, NULL, NULL, NULL))

static cudaError_t set_ends(cudaStream_t stream, const cudaGraphNode_t *nodes, size_t count,
                            bool replace) {
  struct cuda_capture *capture = stream->capture;
  if (!capture)
    return cuda_fail(cudaErrorIllegalState, "the stream is not capturing");
  CUDA_TRY(cuda_graph_check_nodes(capture->graph, nodes, count));
  /* `nodes` may be the stream's own list, from cudaStreamGetCaptureInfo. */
  cuda_node_list ends = {0};
  if (!replace)
    add_ends(&ends, stream->capture_ends.items, stream->capture_ends.count);
  add_ends(&ends, nodes, count);
  free(stream->capture_ends.items);
  stream->capture_ends = ends;
  return cudaSuccess;
}

CUDA_STREAM_CALL(StreamUpdateCaptureDependencies,
                 (cudaStream_t handle, const cudaGraphNode_t *nodes, size_t count, unsigned flags),
                 (handle, nodes, count, flags)) {
  CUDA_REQUIRE(flags <= cudaStreamSetCaptureDependencies);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  RETURN_LOCKED(set_ends(stream, nodes, count, flags == cudaStreamSetCaptureDependencies));
}

CUDA_STREAM_FORWARD(StreamUpdateCaptureDependencies_v2,
                    (cudaStream_t handle, const cudaGraphNode_t *nodes,
                     const cudaGraphEdgeData *edges, size_t count, unsigned flags),
                    ((void)edges, do_StreamUpdateCaptureDependencies(handle, nodes, count, flags)))
