/* The serial test port of docs/die-protocol.md. */
#pragma once

void test_port_start(void);

/* Moves at most one byte each way, and never waits. */
void test_port_poll(void);
