// Streams, events and graphs. A wait runs only the work that it depends on, so a missing
// dependency between streams leaves data unwritten.
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "mock.h"

using Work = std::function<void()>;

struct CUgraph_st {
  std::vector<Work> work;
};
struct CUgraphExec_st {
  std::shared_ptr<std::vector<Work>> work;
};

struct CUstream_st {
  std::deque<Work> queue;
  size_t finished = 0;
  CUgraph capture = nullptr;

  size_t queued() const { return finished + queue.size(); }

  void run_to(size_t position) {
    while (finished < position) {
      const Work work = std::move(queue.front());
      queue.pop_front();
      finished++;
      work();
    }
  }
};

struct CUevent_st {
  CUstream stream = nullptr;
  size_t position = 0;
};

namespace {

std::set<CUstream> streams;
thread_local int captures;

void reach(CUevent_st point) {
  if (streams.count(point.stream)) point.stream->run_to(point.position);
}

CUresult wait_for(CUevent_st point, const char *what) {
  trace(what);
  allow_device_memory(true);
  reach(point);
  allow_device_memory(false);
  return CUDA_SUCCESS;
}

}  // namespace

// The null stream is refused: work there would race with a non-blocking stream.
#define REQUIRE_STREAM(stream) REQUIRE(streams.count(stream), INVALID_HANDLE)

bool thread_is_capturing() { return captures > 0; }

CUresult enqueue(CUstream stream, const char *what, Work work) {
  ENTER_CONTEXT;
  REQUIRE_STREAM(stream);
  if (stream->capture) {
    stream->capture->work.push_back(std::move(work));
  } else {
    trace(what);
    stream->queue.push_back(std::move(work));
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  ENTER_CONTEXT;
  streams.insert(*stream = new CUstream_st);
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_OUTSIDE_CAPTURE;
  REQUIRE_STREAM(stream);
  return wait_for({stream, stream->queued()}, "wait");
}

CUresult cuStreamDestroy(CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(cuStreamSynchronize(stream) == CUDA_SUCCESS, INVALID_HANDLE);
  streams.erase(stream);
  delete stream;
  live_objects--;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned) {
  ENTER_CONTEXT;
  *event = new CUevent_st;
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  ENTER_CONTEXT;
  REQUIRE(event, INVALID_HANDLE);
  delete event;
  live_objects--;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER_OUTSIDE_CAPTURE;
  REQUIRE_STREAM(stream);
  *event = {stream, stream->queued()};
  return CUDA_SUCCESS;
}

// An event that has passed, or was never recorded, is no wait.
CUresult cuEventSynchronize(CUevent event) {
  ENTER_OUTSIDE_CAPTURE;
  const bool pending = streams.count(event->stream) && event->stream->finished < event->position;
  return pending ? wait_for(*event, "wait") : CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  ENTER_OUTSIDE_CAPTURE;
  return enqueue(stream, "dependency", [point = *event] { reach(point); });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  ENTER_CONTEXT;
  REQUIRE_STREAM(stream);
  REQUIRE(!stream->capture, ILLEGAL_STATE);
  stream->capture = new CUgraph_st;
  captures++, live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  ENTER_CONTEXT;
  REQUIRE_STREAM(stream);
  REQUIRE(stream->capture, ILLEGAL_STATE);
  REQUIRE(thread_is_capturing(), STREAM_CAPTURE_WRONG_THREAD);
  *graph = stream->capture;
  stream->capture = nullptr;
  captures--;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long) {
  ENTER_OUTSIDE_CAPTURE;
  trace("capture");
  *executable = new CUgraphExec_st{std::make_shared<std::vector<Work>>(graph->work)};
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER_OUTSIDE_CAPTURE;
  return enqueue(stream, "graph", [all = executable->work] {
    for (const Work &work : *all) work();
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER;
  delete graph;
  live_objects--;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER;
  delete executable;
  live_objects--;
  return CUDA_SUCCESS;
}
