/* Keeps TCP's delayed acknowledgements from stalling the calls to slurmdbd.
 *
 * Both libslurm and slurmdbd write a message's length and its body separately, and neither sets
 * TCP_NODELAY. So Nagle's algorithm holds the body back until the length is acknowledged, which the
 * receiver delays by 40 ms. That happens once to the request, and once to the reply.
 */
#pragma once

#include <stdint.h>

/* Finds this process's TCP connection to `port`, and removes both stalls from it. It takes over the
 * signal SIGIO, so only a libslurm child may call it. If it fails, the calls are merely slow. */
void quick_acks_enable(uint16_t port);
