/* A die of nine LEDs on three pins, after Ward Cunningham's "Dice Roller" (2008).
 *
 * The scan runs in the only interrupt. Everything else is polled here, so nothing can stretch
 * a slot. */
#include <avr/interrupt.h>

#include "board.h"
#include "bynase.h"
#include "scan.h"
#include "test_port.h"

int main(void)
{
    bynase_start();
    scan_start();
    if (HAS_TEST_PORT)
        test_port_start();
    else
        scan_obey((struct order){AUTONOMOUS, 0});
    sei();
    for (;;) {
        bynase_poll(scan_face());
        if (HAS_TEST_PORT)
            test_port_poll();
    }
}
