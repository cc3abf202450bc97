// Loops whose waits are needless, or only look so.
#include "habits.h"

namespace habits {
namespace {

void launchAndWait(const char* source, cl_mem buffer)
{
    launch(over(source, {buffer}), nullptr, 1), clFinish(queue);
}

/// Two queues take turns, each with a buffer of its own.
void takeTurns(const char* source, cl_mem data, cl_mem table)
{
    static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
    options = "-cl-std=CL2.0";
    launch(over(source, {data}), nullptr, 1), clFinish(queue);
    launch(over(source, {table}), nullptr, 1, other), clFinish(other);
}

} // namespace

Scenes scenesOfWaits(cl_mem data, cl_mem table)
{
    return {
        {"awaited-read",
         [=](int i) {
             launch(adding(data, table)), download(data, CL_FALSE, events + i), launch(adding(data, table)),
                 clWaitForEvents(1, events + i);
         }},
        {"system-svm", [=](int) { launchOnAddress(host.data(), table); }},
        {"four-back",
         [=](int i) {
             launch(adding(data, table), events + i);
             if (i >= 4)
                 clWaitForEvents(1, events + i - 4);
         }},
        {"two-queues",
         [=](int) {
             static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
             launch(adding(data, table)), launch(adding(data, table)), clFinish(queue);
             launch(adding(table, data), nullptr, items, other), clFinish(other);
         }},
        {"turns-with-a-variable",
         [=](int) {
             takeTurns("void f(const int a) {} int n; kernel void k(global int* a) { *a = ++n; }", data, table);
         }},
        {"turns-with-an-array",
         [=](int) {
             takeTurns("global int n[2] = {1, 2}; kernel void k(global int* a) { *a = ++n[1]; }", data, table);
         }},
        {"turns-with-a-static",
         [=](int) { takeTurns("kernel void k(global int* a) { static int n; *a = ++n; }", data, table); }},
        {"turns-with-constants",
         [=](int) {
             takeTurns("#define N 2\ntypedef struct { int a; } T; struct S { int b[N]; }; enum { A = 1 }; int f(int);"
                       "constant int c[] = {1}; kernel void k(global int* a) { static constant int d = 1; int e;"
                       "*a += c[0] + d; }",
                       data, table);
         }},
        {"printing",
         [=](int) {
             launch(over("kernel void k(global int* a) { printf(\"}%d\\n\", *a); }", {data}), nullptr, 1),
                 clFinish(queue);
         }},
        {"beside-a-printing-kernel",
         [=](int) {
             launch(over("kernel void j() { printf(\"{\"); } kernel void k(global int* a) { ++*a; }", {data}), nullptr,
                    1),
                 clFinish(queue);
         }},
        {"printing-through-a-macro",
         [=](int) {
             launchAndWait("#define SAY(x) \\\n say(x)\nvoid say(int x) { printf(\"%d\", x); }\nkernel void k(global "
                           "int* a) { SAY(*a); }",
                           data);
         }},
        {"printing-in-a-made-kernel",
         [=](int) {
             launchAndWait("#define MAKE(n) kernel void n(global int* a) { printf(\"%d\", *a); }\nMAKE(k)", data);
         }},
        {"beside-an-unused-macro",
         [=](int) { launchAndWait("#define SAY(x) printf(\"%d\", x)\nkernel void k(global int* a) { ++*a; }", data); }},
        {"waited-by-a-marker",
         [=](int i) {
             launch(adding(data, table)), clEnqueueMarkerWithWaitList(queue, 0, nullptr, events + i),
                 clWaitForEvents(1, events + i);
         }},
        {"status-checked",
         [=](int i) {
             launch(adding(data, table), events + i), clFinish(queue);
             clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), host.data(), nullptr);
         }},
        {"beside-fine-grain", [=](int) {
             static void* fine = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
             launch(adding(data, fine ? table : nullptr)), clFinish(queue);
         }}};
}

} // namespace habits
