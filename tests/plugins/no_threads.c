/* Preloaded, it makes every pthread_create fail. */
#include <errno.h>
#include <pthread.h>

int pthread_create(__attribute__((unused)) pthread_t *newthread,
                   __attribute__((unused)) const pthread_attr_t *attr,
                   __attribute__((unused)) void *(*start_routine)(void *),
                   __attribute__((unused)) void *arg) {
  return EAGAIN;
}
