/* Worker threads that start on first need and then sleep between calls. */
#include "core.h"

static void serve(void);

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

typedef CONDITION_VARIABLE Signal;
static SRWLOCK mutex = SRWLOCK_INIT;
static Signal work_posted = CONDITION_VARIABLE_INIT, work_done = CONDITION_VARIABLE_INIT;

static void lock(void)
{
    AcquireSRWLockExclusive(&mutex);
}
static void unlock(void)
{
    ReleaseSRWLockExclusive(&mutex);
}
static void wait_for(Signal *signal)
{
    SleepConditionVariableSRW(signal, &mutex, INFINITE, 0);
}
static void wake_one(Signal *signal)
{
    WakeConditionVariable(signal);
}

static double seconds(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}
#else
#include <pthread.h>
#include <signal.h>
#include <time.h>

typedef pthread_cond_t Signal;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Signal work_posted = PTHREAD_COND_INITIALIZER, work_done = PTHREAD_COND_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}
static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}
static void wait_for(Signal *signal)
{
    pthread_cond_wait(signal, &mutex);
}
static void wake_one(Signal *signal)
{
    pthread_cond_signal(signal);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

typedef struct {
    Task *task;
    void *context;
    int count, next;
    int free_seats, seated;
} Batch;

/* Both under the mutex. */
static Batch *current;
static int workers;

#ifdef _WIN32
static unsigned __stdcall worker(void *unused)
{
    (void)unused;
    serve();
    return 0;
}

static bool start_worker(void)
{
    const uintptr_t thread = _beginthreadex(NULL, 0, worker, NULL, 0, NULL);
    if (thread)
        CloseHandle((HANDLE)thread);
    return thread != 0;
}

static void prepare_for_fork(void) {}
#else
static void *worker(void *unused)
{
    serve();
    return unused;
}

static bool start_worker(void)
{
    /* Signals from outside must reach a thread that can act on them. A fault is the thread's own. */
    sigset_t blocked, before;
    pthread_t thread;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool started = pthread_create(&thread, NULL, worker, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

/* A forked child has none of the threads, and one of them may have held the mutex. */
static void forget_workers(void)
{
    pthread_mutex_init(&mutex, NULL);
    pthread_cond_init(&work_posted, NULL);
    pthread_cond_init(&work_done, NULL);
    current = NULL;
    workers = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

static void prepare_for_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}
#endif

/* Called with the mutex held. */
static void drain(Batch *batch, int seat)
{
    while (batch->next < batch->count) {
        const int index = batch->next++;
        unlock();
        batch->task(batch->context, index, seat);
        lock();
    }
}

static void serve(void)
{
    lock();
    for (;;) {
        while (!current || !current->free_seats || current->next == current->count)
            wait_for(&work_posted);
        Batch *batch = current;
        batch->seated++;
        drain(batch, batch->free_seats--);
        if (--batch->seated == 0)
            wake_one(&work_done);
    }
}

/* The last tasks end sooner than a sleeping thread can be woken, so the caller first waits awake. */
static void wait_for_workers(Batch *batch)
{
    const double patience = 100e-6, between_looks = 4e-6, start = seconds();
    for (double now = start; batch->seated && now < start + patience;) {
        const double next_look = now + between_looks;
        unlock();
        while ((now = seconds()) < next_look)
            continue;
        lock();
    }
    while (batch->seated)
        wait_for(&work_done);
}

void yk_run_tasks(Task *task, void *context, int count, int threads)
{
    Batch batch = {.task = task, .context = context, .count = count};
    if (threads < 2) {
        for (int index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    prepare_for_fork();
    lock();
    /* A caller that finds the workers taken works alone: the cores are busy, and it must not wait. */
    if (!current) {
        current = &batch;
        while (workers < threads - 1 && start_worker())
            workers++;
        batch.free_seats = MIN(workers, threads - 1);
        for (int i = 0; i < batch.free_seats; i++)
            wake_one(&work_posted);
    }
    drain(&batch, 0);
    wait_for_workers(&batch);
    if (current == &batch)
        current = NULL;
    unlock();
}
