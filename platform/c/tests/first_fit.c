#include "first_fit.h"

#include "expect.h"

static size_t in_grains(size_t bytes) {
    return (bytes + GRAIN - 1) / GRAIN * GRAIN;
}

void first_fit_reset(FirstFit *heap, size_t bytes) {
    free(heap->memory);
    bytes = in_grains(bytes);
    void *memory = bytes ? aligned_alloc(GRAIN, bytes) : NULL;
    *heap = (FirstFit){memory, bytes, memory};
    if (bytes) *heap->gaps = (Gap){bytes, NULL};
}

bool first_fit_is_empty(const FirstFit *heap) {
    return (heap->gaps ? heap->gaps->bytes : 0) == heap->bytes;
}

// Splits a gap in two, unless one of them would be empty. Gives the link to what lies at `offset`.
static Gap **split(Gap **link, size_t offset) {
    Gap *gap = *link, *rest = (Gap *)((char *)gap + offset);
    if (offset == 0) return link;
    if (offset < gap->bytes) {
        *rest = (Gap){gap->bytes - offset, gap->next};
        *gap = (Gap){offset, rest};
    }
    return &gap->next;
}

void *first_fit_allocate(void *heap, size_t bytes, size_t align) {
    EXPECT(bytes > 0);
    bytes = in_grains(bytes);
    for (Gap **link = &((FirstFit *)heap)->gaps; *link; link = &(*link)->next) {
        size_t padding = -(uintptr_t)*link % align;
        if ((*link)->bytes < padding + bytes) continue;
        link = split(link, padding);
        Gap *block = *link;
        *link = *split(link, bytes);
        return block;
    }
    return NULL;
}

static void join_next(Gap *gap) {
    if (gap && (char *)gap + gap->bytes == (char *)gap->next) {
        *gap = (Gap){gap->bytes + gap->next->bytes, gap->next->next};
    }
}

void first_fit_release(void *heap, void *block, size_t bytes, size_t align) {
    Gap *gap = block, *before = NULL, **link = &((FirstFit *)heap)->gaps;
    for (; *link && *link < gap; link = &before->next) before = *link;
    *gap = (Gap){in_grains(bytes), *link};
    *link = gap;
    join_next(gap);
    join_next(before);
}
