/* Streams an operand's tiles from global to local memory, for the tensor-core kernel.
 *
 * A tile keeps the operand's orientation: it is a stack of lines, each contiguous in memory. The
 * work-items copy it in chunks of CHUNK_BYTES, as many lines at a time as there are work-items for:
 *
 *     line 0   | item 0 | item 1 | item 2 | item 3 | spare |
 *     line 1   | item 4 | item 5 | item 6 | item 7 | spare |      first pass, if ITEMS is 8
 *     line 2   | item 0 | item 1 | ...                            second pass
 *
 * What lies beyond the matrix arrives as zeros, so the operands need no padding. */

#define ITEMS (MC / MR * (NC / NR) * 32) /* a warp for each MR×NR of the block */
#define CHUNK (CHUNK_BYTES / REAL_BYTES)

/* The shape of a tile `width` real numbers wide and KC deep. Lengths count real numbers. */
#define LINE_COUNT(along_k, width) ((along_k) ? (width) / PARTS : KC)
#define LINE_LENGTH(along_k, width) ((along_k) ? KC * PARTS : (width))
#define PITCH(along_k, width) (LINE_LENGTH(along_k, width) + SPARE_BYTES(along_k) / REAL_BYTES)
#define TILE_SIZE(along_k, width) (LINE_COUNT(along_k, width) * PITCH(along_k, width))

#define LINE_CHUNKS(along_k, width) (LINE_LENGTH(along_k, width) / CHUNK)
#define PASS_LINES(along_k, width) (ITEMS / LINE_CHUNKS(along_k, width))
#define PASSES(along_k, width) (LINE_COUNT(along_k, width) / PASS_LINES(along_k, width))

/* A work-item's place in the operand: its first chunk of the next tile. */
struct stream {
    global const stored *from;
    long ld;        /* in real numbers */
    int to;         /* where that chunk goes in a tile */
    int lines_left; /* from that chunk to the matrix's edges */
    int elements_left;
};

/* Starts at row or column x of an operand that has `length` of them. */
INLINE struct stream open_stream(struct operand operand, bool along_k, int width, int x, int length, int k)
{
    const int line = (uint)get_local_id(0) / LINE_CHUNKS(along_k, width);
    const int in_line = (uint)get_local_id(0) % LINE_CHUNKS(along_k, width) * CHUNK;
    const int first_line = line + (along_k ? x : 0), first_element = in_line / PARTS + (along_k ? 0 : x);
    return (struct stream){
        .from = operand.data + (first_element + first_line * operand.ld) * PARTS,
        .ld = operand.ld * PARTS,
        .to = line * PITCH(along_k, width) + in_line,
        .lines_left = (along_k ? length : k) - first_line,
        .elements_left = (along_k ? k : length) - first_element,
    };
}

/* Starts one of `portions` equal portions of the next tile's copies. After the last, the stream moves on.
 * A tile that is known to be `whole` needs no checks. */
INLINE void copy_portion(struct stream *stream, bool along_k, int width, local stored *tile, int portion,
                         int portions, bool whole)
{
    const int valid = clamp(stream->elements_left, 0, CHUNK / PARTS) * PARTS * REAL_BYTES;
#pragma unroll
    for (int pass = 0; pass < PASSES(along_k, width); pass++) {
        const int line = pass * PASS_LINES(along_k, width);
        if (pass * portions / PASSES(along_k, width) == portion)
            copy_async(tile + stream->to + line * PITCH(along_k, width), stream->from + line * stream->ld,
                       CHUNK_BYTES,
                       whole                       ? CHUNK_BYTES
                       : line < stream->lines_left ? valid
                                                   : 0);
    }
    if (portion == portions - 1) {
        stream->from += along_k ? KC * PARTS : KC * stream->ld;
        stream->elements_left -= along_k ? KC : 0;
        stream->lines_left -= along_k ? 0 : KC;
    }
}
