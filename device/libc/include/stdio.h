#pragma once

#include <bits/types.h>

#define __need___va_list
#include <stdarg.h>
#ifdef __FERRY_POSIX
#define __need_va_list
#include <stdarg.h>
#endif

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define TMP_MAX 238328
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

typedef struct {
  long __offset;
  __mbstate_t __state;
} fpos_t;

__BEGIN_DECLS

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

FILE *fopen(const char *__restrict, const char *__restrict);
FILE *freopen(const char *__restrict, const char *__restrict, FILE *__restrict);
FILE *tmpfile(void);
char *tmpnam(char *);
int fclose(FILE *);
int fflush(FILE *);
void setbuf(FILE *__restrict, char *__restrict);
int setvbuf(FILE *__restrict, char *__restrict, int, size_t);
int remove(const char *);
int rename(const char *, const char *);

int printf(const char *__restrict, ...) __FERRY_PRINTF(1, 2);
int fprintf(FILE *__restrict, const char *__restrict, ...) __FERRY_PRINTF(2, 3);
int sprintf(char *__restrict, const char *__restrict, ...) __FERRY_PRINTF(2, 3);
int snprintf(char *__restrict, size_t, const char *__restrict, ...) __FERRY_PRINTF(3, 4);
int vprintf(const char *__restrict, __gnuc_va_list) __FERRY_PRINTF(1, 0);
int vfprintf(FILE *__restrict, const char *__restrict, __gnuc_va_list) __FERRY_PRINTF(2, 0);
int vsprintf(char *__restrict, const char *__restrict, __gnuc_va_list) __FERRY_PRINTF(2, 0);
int vsnprintf(char *__restrict, size_t, const char *__restrict, __gnuc_va_list)
    __FERRY_PRINTF(3, 0);

int scanf(const char *__restrict, ...) __FERRY_SCANF(1, 2);
int fscanf(FILE *__restrict, const char *__restrict, ...) __FERRY_SCANF(2, 3);
int sscanf(const char *__restrict, const char *__restrict, ...) __FERRY_SCANF(2, 3);
int vscanf(const char *__restrict, __gnuc_va_list) __FERRY_SCANF(1, 0);
int vfscanf(FILE *__restrict, const char *__restrict, __gnuc_va_list) __FERRY_SCANF(2, 0);
int vsscanf(const char *__restrict, const char *__restrict, __gnuc_va_list) __FERRY_SCANF(2, 0);

int fgetc(FILE *);
int getc(FILE *);
int getchar(void);
int ungetc(int, FILE *);
char *fgets(char *__restrict, int, FILE *__restrict);
size_t fread(void *__restrict, size_t, size_t, FILE *__restrict);

int fputc(int, FILE *);
int putc(int, FILE *);
int putchar(int);
int fputs(const char *__restrict, FILE *__restrict);
int puts(const char *);
size_t fwrite(const void *__restrict, size_t, size_t, FILE *__restrict);

int fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *);
int fgetpos(FILE *__restrict, fpos_t *__restrict);
int fsetpos(FILE *, const fpos_t *);

void clearerr(FILE *);
int feof(FILE *);
int ferror(FILE *);
void perror(const char *);

#ifdef __FERRY_POSIX
#define P_tmpdir "/tmp"
FILE *fdopen(int, const char *);
int fileno(FILE *);
FILE *popen(const char *, const char *);
int pclose(FILE *);
int fseeko(FILE *, off_t, int);
off_t ftello(FILE *);
void setlinebuf(FILE *);
ssize_t getline(char **__restrict, size_t *__restrict, FILE *__restrict);
ssize_t getdelim(char **__restrict, size_t *__restrict, int, FILE *__restrict);
int dprintf(int, const char *__restrict, ...) __FERRY_PRINTF(2, 3);
int vdprintf(int, const char *__restrict, __gnuc_va_list) __FERRY_PRINTF(2, 0);
void flockfile(FILE *);
int ftrylockfile(FILE *);
void funlockfile(FILE *);
int getc_unlocked(FILE *);
int getchar_unlocked(void);
int putc_unlocked(int, FILE *);
int putchar_unlocked(int);
#endif

#ifdef __FERRY_GNU
int asprintf(char **__restrict, const char *__restrict, ...) __FERRY_PRINTF(2, 3);
int vasprintf(char **__restrict, const char *__restrict, __gnuc_va_list) __FERRY_PRINTF(2, 0);
#endif

__END_DECLS
