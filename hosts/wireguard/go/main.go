// Two devices, made through the C interface, shake hands in memory and trade a packet each way.
package main

/*
#cgo CFLAGS: -I${SRCDIR}/../capi
#cgo LDFLAGS: -lowl_wg -lm
#include <stdlib.h>
#include "owl_wg.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"log"
	"net/netip"
	"unsafe"
)

// Host n is 10.0.0.n inside the tunnel, and 192.0.2.n outside.
type host struct {
	number          byte
	private, public string
	device          *C.owl_wg
}

func newDevice(config string) (*C.owl_wg, error) {
	text := C.CString(config)
	defer C.free(unsafe.Pointer(text))
	var reason [200]C.char
	if device := C.owl_wg_new(text, &reason[0], C.size_t(len(reason))); device != nil {
		return device, nil
	}
	return nil, errors.New(C.GoString(&reason[0]))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func check(ok C.bool) {
	if !ok {
		log.Fatal("randomness failed")
	}
}

func (h *host) configure(peer *host) {
	h.device = must(newDevice(fmt.Sprintf(
		"[Interface]\nPrivateKey = %s\n[Peer]\nPublicKey = %s\nAllowedIPs = 10.0.0.%[3]d\nEndpoint = 192.0.2.%[3]d:51820\n",
		h.private, peer.public, peer.number)))
}

func (h *host) endpoint() C.owl_wg_endpoint {
	endpoint := C.owl_wg_endpoint{port: 51820}
	for i, b := range netip.AddrFrom4([4]byte{192, 0, 2, h.number}).As16() {
		endpoint.ip[i] = C.uint8_t(b)
	}
	return endpoint
}

// drain prints what h has decrypted, and carries its datagrams to the peer.
func (h *host) drain(peer *host) {
	var output C.owl_wg_output
	for C.owl_wg_next(h.device, &output) {
		if !output.is_datagram {
			packet := C.GoBytes(unsafe.Pointer(output.bytes), C.int(output.length))
			fmt.Printf("host %d received %q\n", h.number, packet[20:])
		} else if output.to == peer.endpoint() {
			fmt.Printf("host %d sent %d bytes of type %d\n", h.number, output.length, *output.bytes)
			check(C.owl_wg_receive_datagram(peer.device, output.bytes, output.length, h.endpoint()))
			peer.drain(h)
		}
	}
}

func (h *host) say(peer *host, text string) {
	header := []byte{0x45, 0, 0, byte(20 + len(text)), 0, 0, 0, 0, 64, 253, 0, 0, 10, 0, 0, h.number, 10, 0, 0, peer.number}
	packet := append(header, text...)
	check(C.owl_wg_send_packet(h.device, (*C.uint8_t)(&packet[0]), C.size_t(len(packet))))
	check(C.owl_wg_tick(h.device))
	h.drain(peer)
}

func main() {
	// The sample keys of RFC 7748. Make real ones with `wg genkey`.
	one := &host{number: 1, private: "dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo=", public: "hSDwCYkwp1R0i33ctD73Wg2/Og0mOBr066SpjqqbTmo="}
	two := &host{number: 2, private: "XasIfmJKikt54X+Lg4AO5m87sSkmGLb9HC+LJ/+I4Os=", public: "3p7bfXt9wbTTW2HC7OQ1Nz+DQ8hbeGdNrfx+FG+IK08="}
	one.configure(two)
	defer C.owl_wg_free(one.device)
	two.configure(one)
	defer C.owl_wg_free(two.device)

	one.say(two, "ping")
	two.say(one, "pong")

	_, err := newDevice("[Interface]")
	fmt.Println("a bad configuration:", err)
}
