/* The driver's commands, one for each of the course's make targets. Each reads its own options, and
 * returns the exit status. */
#ifndef BENCH_COMMANDS_H
#define BENCH_COMMANDS_H

int build_command(void);
int list_command(void);
int check_command(void);
int run_command(void);
int ladder_command(void);
int plot_command(void);
int cache_command(void);
int trace_command(void);
int blocks_command(void);
int roofline_command(void);
int asm_command(void);
int grade_command(void);
int report_command(void);

#endif
