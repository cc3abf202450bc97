// Adds the lists of a and b into those of c. A table holds the heads of all of a, then of b, then of c.

typedef struct Node {
    global struct Node* next;
    uint value;
} Node;

// OpenCL C 1.2 refuses a pointer to a pointer as an argument, but takes a pointer to this.
typedef struct {
    global Node* first;
} Head;

kernel void add_lists(global const Head* table, uint lists)
{
    const size_t i = get_global_id(0);
    if (i >= lists)
        return;
    global const Node* a = table[i].first;
    global const Node* b = table[lists + i].first;
    for (global Node* c = table[2 * lists + i].first; c; c = c->next, a = a->next, b = b->next)
        c->value = a->value + b->value;
}

// The same in one array of words: the heads, then nodes of two words, next and value. Index 0 ends a list.
kernel void add_flat_lists(global uint* words, uint lists)
{
    const size_t i = get_global_id(0);
    if (i >= lists)
        return;
    uint a = words[i];
    uint b = words[lists + i];
    for (uint c = words[2 * lists + i]; c; c = words[c], a = words[a], b = words[b])
        words[c + 1] = words[a + 1] + words[b + 1];
}
