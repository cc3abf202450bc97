// Answers each odd number that the host stores with the next even one, until the host stores STOP or it has polled
// `patience` times in all. So it ends even if the host has gone.
#define STOP 0xffffffffu
#define LOAD(word) atomic_load_explicit(word, memory_order_acquire, memory_scope_all_svm_devices)
#define STORE(word, value) atomic_store_explicit(word, value, memory_order_release, memory_scope_all_svm_devices)

kernel void ping_pong(global atomic_uint* ping, uint pong_at, uint patience, uint first)
{
    uint answered = first;
    STORE(ping + pong_at, answered);
    for (uint seen = 0; patience > 0 && seen != STOP; --patience) {
        seen = LOAD(ping);
        if (seen == answered + 1)
            STORE(ping + pong_at, answered += 2);
    }
}
