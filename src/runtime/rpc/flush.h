/* A program that hangs in a kernel is ended by a signal, which flushes nothing. So the runtime's
 * own threads flush standard output while a kernel is taking long. */
#pragma once

/* Does nothing once the process is about to end, or while another thread has the stream. */
void ferry_flush_in_background(void);
void ferry_flush_after_fork(void);
