/* Sets mimalloc up so that a warm process asks nothing of the kernel's memory manager. */
#include <errno.h>
#include <mimalloc.h>
#include <sys/mman.h>

void *allocator_map(void *hint, size_t length, int protection, int flags, int fd, off_t offset);

/*
 * mimalloc's mmap(). Its segments are large and aligned, so with transparent huge pages each
 * backend would clear or copy 2 MB at a touch, and only on the kernels that have them.
 */
void *allocator_map(void *hint, size_t length, int protection, int flags, int fd, off_t offset)
{
    void *memory = mmap(hint, length, protection, flags, fd, offset);
    int saved = errno;
    if (memory != MAP_FAILED)
        madvise(memory, length, MADV_NOHUGEPAGE);
    errno = saved;
    return memory;
}

__attribute__((constructor(101))) static void allocator_configure(void)
{
    /* No purging of free pages on a timer, and no mprotect() as a segment fills. */
    mi_option_set(mi_option_allow_decommit, 0);
    mi_option_set(mi_option_eager_commit_delay, 0);
    /* Otherwise it asks for the current node, which old kernels cannot tell. */
    mi_option_set(mi_option_use_numa_nodes, 1);
}
