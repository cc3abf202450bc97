// Frame after frame through upload, kernel and read-back: as fast as possible, or as they arrive.
#include "experiments/support.h"

#include "model/formatted.h"

#include <utility>

namespace clscope {
namespace {

enum class Flow { Serial, Overlapped, InPlace };

/// Three frames in flight keep both copy engines and the kernel busy.
constexpr std::size_t overlappedQueues = 3;
constexpr Formula frameStep{.multiply = 0x2c9277b5, .add = 0xac564b05};

/// Application memory that the device uses in place. The host owns it while it is mapped.
class SharedFrame {
public:
    SharedFrame(DeviceBench& bench, const HostMemory* host)
        : m_queue(bench.queue().get()), m_host(host),
          m_buffer(CL_MAKE(clCreateBuffer, bench.context(), CL_MEM_USE_HOST_PTR, host->size(), host->data))
    {
        toHost(CL_MAP_WRITE);
    }
    ~SharedFrame()
    {
        if (m_window)
            clEnqueueUnmapMemObject(m_queue, get(), m_window, 0, nullptr, nullptr);
        clFinish(m_queue);
    }
    SharedFrame(const SharedFrame&) = delete;
    SharedFrame& operator=(const SharedFrame&) = delete;

    cl_mem get() const { return m_buffer.get(); }
    void toHost(cl_map_flags flags)
    {
        m_window = CL_MAKE(clEnqueueMapBuffer, m_queue, get(), CL_FALSE, flags, 0, m_host->size(), 0, nullptr, nullptr);
    }
    void toDevice()
    {
        CL_CALL(clEnqueueUnmapMemObject, m_queue, get(), std::exchange(m_window, nullptr), 0, nullptr, nullptr);
    }

private:
    cl_command_queue m_queue;
    const HostMemory* m_host;
    cl::Mem m_buffer;
    void* m_window = nullptr;
};

/// A batch of frames, each with memory of its own so that each is checked.
struct Pipeline {
    std::vector<std::function<const cl::Queue&()>> frames; ///< each enqueues its commands, and returns their queue
    Trial trial;                                           ///< all but `timed`
};

/// The kernel, with its length set, and what it does to a word.
struct FrameKernel {
    FrameKernel(DeviceBench& bench, const Case& point, Bytes size)
        : kernel(bench.kernel("process_frame")), range(cl::line(size / 4, bench.groupSize(*kernel)))
    {
        const auto* in = bench.buffer(size);
        const auto* out = bench.buffer(size);
        const auto launch = [&](std::uint64_t loops) {
            kernel->with(*in, *out, cl_ulong{size / 4}, static_cast<cl_uint>(loops), frameStep.multiply, frameStep.add);
            return launchOf(bench, kernel, range);
        };
        auto loops = point.count("loops");
        if (const double wanted = point.parameter("kernel-ms") / 1e3; wanted > 0) {
            const auto key = formatted("frame {} {}", size, wanted);
            loops = bench.remember(key, [&] {
                const auto near = calibrate(bench, key, 1, 1 << 24, wanted, launch);
                return static_cast<std::uint64_t>(
                    std::max(1.0, static_cast<double>(near) * wanted / steadySeconds(launch(near))));
            });
        }
        seconds = steadySeconds(launch(loops));
        bench.unpinWorkers(); // frames must meet the scheduler as a program's would
        for (; loops > 0; --loops)
            formula = {formula.multiply * frameStep.multiply, formula.add * frameStep.multiply + frameStep.add};
    }

    void enqueue(const cl::Queue& queue, cl_mem in, cl_mem out) const { queue.launch(kernel->with(in, out), range); }

    const cl::Kernel* kernel;
    cl::Range range;
    double seconds = 0;
    Formula formula;
};

/// Where one frame comes from and goes to.
struct FrameMemory {
    HostMemory* input;
    HostMemory* output; ///< none without read-back
    DeviceBuffer* kept; ///< the result, where it stays on the device
};

/// One allocation for all, because pinning is slow. Each frame starts on a page, as zero-copy needs.
std::vector<HostMemory*> hostFrames(DeviceBench& bench, Flow flow, std::size_t count, Bytes size)
{
    const Bytes spacing = roundUp(size, 4 * KiB);
    auto* block = flow == Flow::InPlace ? bench.paged(count * spacing) : bench.pinned(count * spacing);
    std::vector<HostMemory*> frames;
    for (std::size_t i = 0; i < count; ++i)
        frames.push_back(bench.keep<HostMemory>(bench, size, block->data + i * spacing));
    return frames;
}

std::vector<FrameMemory> frameMemories(DeviceBench& bench, Flow flow, Bytes size, bool readBack)
{
    // Enough frames that filling and draining the pipeline is a small part of a sample.
    const std::size_t count = std::clamp<Bytes>(64 * MiB / size, 9, crawls(bench) ? 9 : 24);
    // A kernel that works in place runs up to a third slower with how far apart two blocks happen to lie.
    const bool isOneBlock = readBack && flow == Flow::InPlace;
    const auto inputs = hostFrames(bench, flow, isOneBlock ? 2 * count : count, size);
    const auto outputs = isOneBlock ? std::vector(inputs.begin() + std::ssize(inputs) / 2, inputs.end())
                         : readBack ? hostFrames(bench, flow, count, size)
                                    : std::vector<HostMemory*>(count);
    std::vector<FrameMemory> frames;
    for (std::size_t i = 0; i < count; ++i)
        frames.push_back({inputs[i], outputs[i], readBack ? nullptr : bench.buffer(size)});
    return frames;
}

/// Frames take turns on the queues, each of which has its own input and output on the device.
Pipeline copyingPipeline(DeviceBench& bench, const FrameKernel& process, const std::vector<FrameMemory>& frames,
                         std::size_t queues)
{
    const Bytes size = frames.front().input->size();
    std::vector<std::pair<cl_mem, cl_mem>> lanes;
    while (lanes.size() < queues)
        lanes.emplace_back(bench.buffer(size)->mem, bench.buffer(size)->mem);
    Pipeline pipeline;
    for (std::size_t i = 0; i < frames.size(); ++i)
        pipeline.frames.emplace_back([process, size, frame = frames[i], lane = lanes[i % queues],
                                      &queue = bench.queue(i % queues)]() -> const cl::Queue& {
            queue.write(lane.first, 0, size, frame.input->data);
            process.enqueue(queue, lane.first, frame.kept ? frame.kept->mem : lane.second);
            if (frame.output)
                queue.read(lane.second, 0, size, frame.output->data);
            return queue;
        });
    return pipeline;
}

/// The kernel works on the application's own frames, which pass between host and device by mapping.
Pipeline inPlacePipeline(DeviceBench& bench, const FrameKernel& process, const std::vector<FrameMemory>& frames)
{
    const auto& queue = bench.queue();
    Pipeline pipeline;
    std::vector<SharedFrame*> inputs;
    std::vector<SharedFrame*> outputs;
    for (const auto& frame : frames) {
        auto* input = inputs.emplace_back(bench.keep<SharedFrame>(bench, frame.input));
        auto* output = frame.output ? outputs.emplace_back(bench.keep<SharedFrame>(bench, frame.output)) : nullptr;
        pipeline.frames.emplace_back([=, &queue]() -> const cl::Queue& {
            input->toDevice();
            process.enqueue(queue, input->get(), output ? output->get() : frame.kept->mem);
            if (output)
                output->toHost(CL_MAP_READ);
            return queue;
        });
    }
    queue.finish();
    // Handing a frame back to be overwritten need move nothing, so it is not timed.
    pipeline.trial.before = [outputs, &queue] {
        std::ranges::for_each(outputs, &SharedFrame::toDevice);
        queue.finish();
    };
    pipeline.trial.after = [inputs, &queue] {
        for (auto* frame : inputs)
            frame->toHost(CL_MAP_WRITE);
        queue.finish();
    };
    return pipeline;
}

Pipeline pipelineOf(DeviceBench& bench, const Case& point, Flow flow)
{
    const Bytes size = wholeWords(point.x);
    const FrameKernel process(bench, point, size);
    const auto frames = frameMemories(bench, flow, size, point.count("read-back"));
    auto pipeline = flow == Flow::InPlace
                        ? inPlacePipeline(bench, process, frames)
                        : copyingPipeline(bench, process, frames, flow == Flow::Overlapped ? overlappedQueues : 1);
    pipeline.trial.metrics["kernel_seconds"] = process.seconds;
    for (const auto& frame : frames)
        pipeline.trial.checks.push_back(
            flows({frame.input}, frame.output ? static_cast<Memory*>(frame.output) : frame.kept, process.formula));
    return pipeline;
}

Trial flatOut(DeviceBench&, const Case&, Pipeline pipeline)
{
    pipeline.trial.work = static_cast<double>(pipeline.frames.size());
    pipeline.trial.timed = [frames = pipeline.frames](Stopwatch&) {
        std::vector<const cl::Queue*> queues;
        for (const auto& frame : frames) {
            const auto& queue = frame();
            queue.flush();
            addOnce(queues, &queue);
        }
        std::ranges::for_each(queues, &cl::Queue::finish);
    };
    return pipeline.trial;
}

bool isComplete(const cl::Event& event)
{
    const auto status = cl::as<cl_int>(CL_INFO(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS));
    cl::check(std::min(status, CL_SUCCESS), "a frame's command");
    return status == CL_COMPLETE;
}

Trial paced(DeviceBench& bench, const Case& point, Pipeline pipeline)
{
    const auto period =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / point.parameter("rate")));
    pipeline.trial.samples = point.count("frames");
    pipeline.trial.metrics[deadlineMetric] = 1 / point.parameter("rate");
    // The clock stands still while a batch is checked, so the next begins as far behind as this one ended. Only the
    // first,
    // which is the warm-up, hands on nothing.
    auto* backlog = bench.keep<std::optional<Clock::duration>>();
    pipeline.trial.timed = [frames = pipeline.frames, period, backlog, &bench](Stopwatch& watch) {
        const auto arrival = [start = Clock::now() - backlog->value_or(Clock::duration()), period](std::size_t frame) {
            return start + period * static_cast<long>(frame + 1);
        };
        std::vector<cl::Event> ends;
        for (auto& done = watch.reported; done.size() < frames.size(); bench.tick()) {
            if (ends.size() < frames.size() && Clock::now() >= arrival(ends.size())) {
                const auto& queue = frames[ends.size()]();
                cl_event end = nullptr;
                CL_CALL(clEnqueueMarkerWithWaitList, queue.get(), 0, nullptr, &end);
                ends.emplace_back(end);
                queue.flush();
            } else if (done.size() == ends.size()) {
                // Sleeping overshoots, so the last stretch is spent awake.
                std::this_thread::sleep_until(std::min(arrival(ends.size()) - std::chrono::microseconds(300),
                                                       Clock::now() + std::chrono::milliseconds(50)));
            } else if (isComplete(ends[done.size()])) {
                done.push_back(secondsSince(arrival(done.size())));
            } else {
                std::this_thread::yield();
            }
        }
        for (const auto& end : ends)
            cl::wait(end); // a status alone does not promise that the host sees the data
        *backlog = backlog->has_value() ? Clock::now() - arrival(frames.size() - 1) : Clock::duration();
    };
    return pipeline.trial;
}

std::vector<Variant> variantsOf(Trial (*finish)(DeviceBench&, const Case&, Pipeline))
{
    const auto prepare = [=](Flow flow) {
        return
            [=](DeviceBench& bench, const Case& point) { return finish(bench, point, pipelineOf(bench, point, flow)); };
    };
    return {{{"serial",
              "serial",
              "from pinned memory, clEnqueueWriteBuffer, the kernel and clEnqueueReadBuffer on one queue",
              "",
              {trait::baseline}},
             prepare(Flow::Serial),
             needsOpenCl12},
            {{"double-buffered",
              "double-buffered",
              "the same, with frames taking turns on three queues that each have their own buffers",
              "",
              {trait::overlapped}},
             prepare(Flow::Overlapped),
             needsOpenCl12},
            {{"zero-copy", "zero-copy",
              "CL_MEM_USE_HOST_PTR frames: clEnqueueUnmapMemObject, the kernel, clEnqueueMapBuffer"},
             prepare(Flow::InPlace),
             needsOpenCl12}};
}

} // namespace

Experiments streamExperiments()
{
    const std::vector<ParameterInfo> common{
        {.name = "loops",
         .help = "The kernel's length, in multiply-adds per word.",
         .initial = 4,
         .least = 1,
         .most = 4096},
        {.name = "kernel-ms",
         .help = "Makes the kernel take about this long instead; 0 leaves it to loops.",
         .kind = ParameterKind::Real,
         .most = 100},
        {.name = "read-back",
         .help = "Whether each frame's result comes back to the host.",
         .kind = ParameterKind::Switch,
         .initial = 1,
         .most = 1}};
    auto pacing = common;
    append(pacing, {{.name = "rate",
                     .help = "Frames arriving each second.",
                     .kind = ParameterKind::Real,
                     .initial = 60,
                     .least = 1,
                     .most = 100000},
                    {.name = "frames",
                     .help = "The least number of frames in each pass.",
                     .initial = 60,
                     .least = 1,
                     .most = 10000}});
    return {
        {.info =
             {.id = "stream.throughput",
              .title = "Stream throughput",
              .measures =
                  "How many frames a second get through upload, a kernel and read-back, when the next is always ready.",
              .reading = "Double-buffered above serial means that transfers overlap the kernel and each other.",
              .counting = "Whole frames, in batches of 9 to 24.",
              .unit = "frames/s",
              .axisLabel = "Frame size",
              .headline = Headline::Last,
              .role = role::stream,
              .parameters = common},
         .points =
             [](DeviceBench& bench, const Job& job) {
                 return crawls(bench) ? Points{4 * KiB}
                                      : doubling(job, 64 * KiB, job.preset == Preset::Quick ? 4 * MiB : 32 * MiB);
             },
         .effort = 2,
         .variants = variantsOf(flatOut)},
        {.info = {.id = "stream.paced",
                  .title = "Paced stream",
                  .measures = "The time from a frame's arrival to its result, when frames arrive at a steady rate and "
                              "the device idles between them.",
                  .reading =
                      "A frame misses its deadline if it is not done when the next arrives; look at the worst "
                      "case as well as the median. Where frames come faster than they go, it grows with every frame.",
                  .counting = "One frame.",
                  .unit = "ms",
                  .axisLabel = "Frame size",
                  .headline = Headline::Last,
                  .role = role::deadline,
                  .onlyIfNamed = true,
                  .method = 2,
                  .parameters = pacing},
         .points =
             [](DeviceBench&, const Job& job) {
                 return job.preset == Preset::Thorough ? Points{MiB, 8 * MiB} : Points{4 * MiB};
             },
         .grows = false,
         .variants = variantsOf(paced)}};
}

} // namespace clscope
