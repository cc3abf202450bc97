// Loops whose transfers of buffers are needless, or only look so.
#include "habits.h"

namespace habits {
namespace {

/// What follows it in its queue is still waiting when the next calls are made.
cl_kernel slow(cl_mem buffer)
{
    return over("kernel void k(volatile global int* a) { for (int i = 0; i < 1000000; ++i) a[0] = a[0] * 3 + i; }",
                {buffer});
}

void lookAt(cl_mem buffer)
{
    void* mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
}

void throughAMap(cl_mem buffer, cl_map_flags flags)
{
    void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr, nullptr);
    std::memcpy(mapped, host.data(), bytes);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
}

void discard(const std::vector<cl_mem>& buffers)
{
    clEnqueueMigrateMemObjects(queue, static_cast<cl_uint>(buffers.size()), buffers.data(),
                               CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
}

void sendToAnotherContext()
{
    static auto* other = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    static auto* itsQueue = clCreateCommandQueue(other, device, 0, nullptr);
    static auto* there = clCreateBuffer(other, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    int first = 0;
    clEnqueueWriteBuffer(itsQueue, there, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr);
    clEnqueueReadBuffer(itsQueue, there, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr);
}

} // namespace

Scenes scenesOfTransfers(cl_mem data, cl_mem table)
{
    return {
        {"clone",
         [=](int) {
             static auto* clone = clCloneKernel(adding(data, table), nullptr);
             host.assign(items, 0), upload(data), launch(clone);
         }},
        {"relay",
         [=](int) {
             host.assign(items, 0), launch(adding(data, table)), download(data, CL_FALSE), upload(table, CL_FALSE),
                 clFinish(queue);
         }},
        {"relay-into-a-map",
         [=](int) {
             void* mapped = clEnqueueMapBuffer(queue, table, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
                                               nullptr, nullptr, nullptr);
             std::memset(mapped, 0, bytes), launch(slow(data), nullptr, 1);
             clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, mapped, 0, nullptr, nullptr);
             clEnqueueUnmapMemObject(queue, table, mapped, 0, nullptr, nullptr), launch(adding(data, table));
         }},
        {"relay-by-an-event",
         [=](int i) {
             static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
             host.assign(items, 0), launch(slow(data), nullptr, 1), download(data, CL_FALSE, events + i);
             clEnqueueWriteBuffer(other, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
             clFlush(queue), launch(adding(data, table), nullptr, items, other), clFinish(other);
         }},
        {"table-after-an-event",
         [=](int i) {
             launch(adding(data, table), events + i);
             clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
         }},
        {"part-of-a-buffer",
         [=](int) {
             static auto* part = partOf(table, bytes / 2);
             upload(table), launch(adding(part, data), nullptr, 1024);
         }},
        {"poked", [=](int i) { host[999] += i % 10 == 9, upload(data), launch(adding(data, table)), download(data); }},
        {"const-cast-away",
         [=](int) {
             upload(table),
                 launch(over("kernel void k(const global int* a) { ++((global int*)(a + 1))[0]; }", {table}));
         }},
        {"const-cast-from-an-alias",
         [=](int) {
             upload(table), launch(over("kernel void k(const global int* a) { const global int *b = a + 1, *c = &b[1];"
                                        "++*(global int*)c; }",
                                        {table}));
         }},
        {"const-cast-in-a-function",
         [=](int) {
             upload(table), launch(over("typedef global int* Out; void f(int n, const global int* p) { *(Out)p += n; }"
                                        "kernel void k(const global int* a) { f(min(1, 2), a); }",
                                        {table}));
         }},
        {"const-cast-through-a-number",
         [=](int) {
             upload(table), launch(over("kernel void k(const global int* a) { ++*(global int*)(size_t)a; }", {table}));
         }},
        {"const-lost-in-a-union",
         [=](int i) {
             host.assign(items, 0), upload(table);
             launch(
                 over("kernel void k(const global int* a) { union { const global int* in; global int* out; } u = {a};"
                      "u.out[get_global_id(0)] = 1; }",
                      {table}));
             if (i == rounds - 1)
                 download(table);
         }},
        {"const-beside-a-cast",
         [=](int) {
             upload(table), launch(over("kernel void k(global int* a, const global int* b) { global int* p = a + b[0];"
                                        "*(global uint*)p = b[1]; }",
                                        {data, table}));
         }},
        {"const-discarded",
         [=](int) {
             upload(table),
                 launch(over("void f(global int* p) { ++*p; } kernel void k(const global int* a) { f(a); }", {table}));
         }},
        {"two-contexts", [=](int) { launch(adding(data, table)), download(data), sendToAnotherContext(); }},
        {"table-that-is-migrated",
         [=](int) {
             upload(table), clEnqueueMigrateMemObjects(queue, 1, &data, 0, 0, nullptr, nullptr),
                 launch(adding(data, table));
         }},
        {"table-that-is-given-up", [=](int) { upload(table), launch(adding(data, table)), discard({table}); }},
        {"table-that-is-given-up-second",
         [=](int) { upload(table), launch(adding(data, table)), discard({data, table}); }},
        {"table-beside-one-that-is-given-up",
         [=](int) { discard({data}), upload(table), launch(adding(data, table)); }},
        {"table-in-buffers-of-a-pool",
         [=](int) {
             auto* fresh = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
             discard({fresh}), upload(fresh), launch(adding(data, fresh)), clReleaseMemObject(fresh);
         }},
        {"table-that-is-looked-at",
         [=](int) {
             int first = 0;
             upload(table), launch(adding(data, table)),
                 clEnqueueReadBuffer(queue, table, CL_TRUE, 0, 4, &first, 0, nullptr, nullptr);
         }},
        {"table-beside-an-idle-event",
         [=](int i) { events[i] = clCreateUserEvent(context, nullptr), upload(table), launch(adding(data, table)); }},
        {"table-behind-an-event",
         [=](int i) {
             events[i] = clCreateUserEvent(context, nullptr);
             clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
             launch(adding(data, table)), clSetUserEventStatus(events[i], CL_COMPLETE), clFinish(queue);
         }},
        {"table-and-accumulator", [=](int) { upload(table), upload(data), launch(adding(data, table)); }},
        {"fields-in-maps",
         [=](int i) {
             for (std::size_t offset = 0; offset < bytes; offset += 1024) {
                 void* record = clEnqueueMapBuffer(queue, table, CL_TRUE, CL_MAP_WRITE, offset, 1024, 0, nullptr,
                                                   nullptr, nullptr);
                 *static_cast<int*>(record) = i;
                 clEnqueueUnmapMemObject(queue, table, record, 0, nullptr, nullptr);
             }
             launch(adding(data, table));
         }},
        {"edited-in-a-map",
         [=](int i) {
             static auto* large = clCreateBuffer(context, CL_MEM_READ_WRITE, 64 * bytes, nullptr, nullptr);
             auto* mapped = static_cast<int*>(
                 clEnqueueMapBuffer(queue, large, CL_TRUE, CL_MAP_WRITE, 0, 64 * bytes, 0, nullptr, nullptr, nullptr));
             mapped[999] = i;
             clEnqueueUnmapMemObject(queue, large, mapped, 0, nullptr, nullptr), launch(adding(data, large));
         }},
        {"round-trip", [=](int) { upload(data), launch(adding(data, table)), download(data); }},
        {"round-trip-with-waits",
         [=](int) { upload(data, CL_FALSE), launch(adding(data, table)), download(data, CL_FALSE), clFinish(queue); }},
        {"round-trip-without-waits",
         [=](int) { upload(data, CL_FALSE), launch(adding(data, table)), download(data, CL_FALSE); }},
        {"round-trip-to-the-other-half",
         [=](int) {
             launch(adding(data, table));
             clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes / 2, host.data(), 0, nullptr, nullptr);
             clEnqueueWriteBuffer(queue, data, CL_TRUE, bytes / 2, bytes / 2, host.data(), 0, nullptr, nullptr);
         }},
        {"restored-without-waits",
         [=](int) { download(data, CL_FALSE), launch(adding(data, table)), upload(data, CL_FALSE); }},
        {"const-table", [=](int) { upload(table), launch(adding(data, table)); }},
        {"mapped-table", [=](int) { throughAMap(table, CL_MAP_WRITE_INVALIDATE_REGION), launch(adding(data, table)); }},
        {"looked-at-through-a-map", [=](int) { launch(adding(data, table)), lookAt(data); }},
        {"result-looked-at-again", [=](int) { launch(adding(data, table)), lookAt(table); }},
        {"upload-looked-at-again",
         [=](int i) {
             if (i == 0)
                 host[0] = 1, upload(table);
             launch(adding(data, table)), lookAt(table);
         }},
        {"table-in-a-map-for-both",
         [=](int) { host[0] = 1, throughAMap(table, CL_MAP_READ | CL_MAP_WRITE), launch(adding(data, table)); }},
        {"fetched-table", [=](int) { launch(adding(data, table)), download(table); }},
        {"copied-table",
         [=](int) {
             auto* fresh = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr);
             launch(adding(data, fresh)), clReleaseMemObject(fresh);
         }},
        {"new-data-twice",
         [=](int i) {
             host[0] = i + 1;
             if (i > 0)
                 upload(table);
             upload(table), launch(adding(data, table));
         }},
        {"every-other-download-goes-back",
         [=](int i) {
             launch(adding(data, table)), download(data);
             if (i % 2 == 0)
                 upload(data);
         }},
        {"round-trip-of-a-sparse-result",
         [=](int) {
             launch(over("kernel void k(global int* a) { ++a[1000]; }", {data}), nullptr, 1), download(data),
                 upload(table), launch(adding(table, table));
         }},
        {"table-that-is-only-read",
         [=](int) {
             upload(table), launch(over("kernel void k(global int* a, global int* b) { a[0] += b[0]; }", {data, table}),
                                   nullptr, 1);
         }},
        {"table-that-an-option-writes",
         [=](int) {
             options = "-DSTEP=b[0]++", upload(table),
             launch(over("kernel void k(global int* a, global int* b) { a[0] += b[0]; STEP; }", {data, table}), nullptr,
                    1);
         }},
        {"unread", [=](int i) { host[0] = i, upload(table), launch(adding(data, data)); }},
        {"map-to-write", [=](int i) { host[0] = i, throughAMap(table, CL_MAP_WRITE), launch(adding(data, table)); }}};
}

} // namespace habits
