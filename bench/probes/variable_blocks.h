/* Put before a step's source, this turns its MC and KC into variables, so that one binary serves a
 * whole heat map. */
__attribute__((weak)) int mmult_blocks[2];
#define MC mmult_blocks[0]
#define KC mmult_blocks[1]
