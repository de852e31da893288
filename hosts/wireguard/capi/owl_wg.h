/* A WireGuard device, without any I/O. Link with libowl_wg.a.
 *
 * Feed it packets, datagrams and ticks, and after each call drain owl_wg_next. It copies what it is given, and keeps
 * no pointer of the caller's. Calls from several threads take turns. A call with a null pointer fails, unless that
 * pointer's length is 0. */

#ifndef OWL_WG_H
#define OWL_WG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct owl_wg owl_wg;

/* An IPv6 address, or an IPv4 address mapped into one (::ffff:a.b.c.d), and a port in the host's byte order. */
typedef struct {
    uint8_t ip[16];
    uint16_t port;
} owl_wg_endpoint;

typedef struct {
    /* A datagram to send to `to`; or else a decrypted IP packet. */
    bool is_datagram;
    owl_wg_endpoint to;
    /* The device owns these bytes. They last until the next owl_wg_next or owl_wg_free on it, by any thread. */
    const uint8_t *bytes;
    size_t length;
} owl_wg_output;

/* Makes a device from the text of a configuration file. On failure, returns NULL and writes the reason to `error`. */
owl_wg *owl_wg_new(const char *config, char *error, size_t error_size);

/* Wipes the device's keys. NULL is allowed. */
void owl_wg_free(owl_wg *device);

/* These three return false for a null pointer, if randomness failed, if a configured key is unfit, or if the session
 * keys were inherited through fork. Bad input is dropped in silence. */
bool owl_wg_send_packet(owl_wg *device, const uint8_t *packet, size_t length);
bool owl_wg_receive_datagram(owl_wg *device, const uint8_t *datagram, size_t length, owl_wg_endpoint from);
bool owl_wg_tick(owl_wg *device); /* A few times a second. */

/* Takes the oldest output, or returns false if there is none. */
bool owl_wg_next(owl_wg *device, owl_wg_output *output);

#ifdef __cplusplus
}
#endif

#endif
