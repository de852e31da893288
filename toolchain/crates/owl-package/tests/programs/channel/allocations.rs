mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io;

use channel::runtime::{Address, Network, Public, Secret};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Holds one packet, as a socket would.
struct Wire([u8; 2048], usize);

impl Network for Wire {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.1 = message.len();
        self.0[..self.1].copy_from_slice(message);
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((self.0[..self.1].into(), Address::Anywhere))
    }
}

#[test]
fn a_packet_costs_no_allocation() {
    let ((mut writer, mut reader), mut wire) = (common::parties(), Wire([0; 2048], 0));
    let (mut writing, mut reading) = (writer.session().unwrap(), reader.session().unwrap());
    let mut allocations_for = |packets| {
        let before = ALLOCATIONS.get();
        for length in [16, 200, 1420].into_iter().cycle().take(packets) {
            writer.put(&mut wire, &mut writing, &Secret::from(&[7; 1420][..length])).unwrap();
            assert_eq!(reader.take(&mut wire, &mut reading).unwrap().unwrap().len(), length);
        }
        ALLOCATIONS.get() - before
    };
    assert!(allocations_for(6) > 0, "the first packets fill the pool");
    assert_eq!(allocations_for(300), 0);
}
