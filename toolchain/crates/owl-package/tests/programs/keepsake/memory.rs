//! Looks at every block of the heap, so it is one test, alone in its process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::net::UdpSocket;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use keepsake::parties::{archive, courier};
use keepsake::runtime::keys::{EncKey, Nonce, Table};
use keepsake::runtime::network::{Memory, Udp};
use keepsake::runtime::{OsRandom, Public, Secret};

const CODE: [u8; 32] = *b"the door's code, of 32 bytes: 42";

/// The address and size of each live block.
static BLOCKS: Mutex<[(usize, usize); 4096]> = Mutex::new([(0, 0); 4096]);
static WAS_FREED_UNWIPED: AtomicBool = AtomicBool::new(false);

/// The block must be live.
unsafe fn holds_the_code((address, size): (usize, usize)) -> bool {
    size > 0 && unsafe { std::slice::from_raw_parts(address as *const u8, size) }.windows(32).any(|it| it == CODE)
}

struct Watching;

// SAFETY: every call goes to the system's allocator.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { System.alloc_zeroed(layout) };
        *BLOCKS.lock().unwrap().iter_mut().find(|it| it.1 == 0).unwrap() = (block as usize, layout.size());
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let own = (block as usize, layout.size());
        WAS_FREED_UNWIPED.fetch_or(unsafe { holds_the_code(own) }, Relaxed);
        *BLOCKS.lock().unwrap().iter_mut().find(|it| **it == own).unwrap() = (0, 0);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watching = Watching;

fn code_is_on_the_heap() -> bool {
    // SAFETY: no block is freed while the lock is held.
    BLOCKS.lock().unwrap().iter().any(|block| unsafe { holds_the_code(*block) })
}

fn heap_size() -> usize {
    BLOCKS.lock().unwrap().iter().map(|block| block.1).sum()
}

#[test]
fn what_the_application_and_a_table_keep_is_all_that_stays() {
    let wrapping = EncKey::generate(&mut OsRandom).unwrap();
    let mut archive = archive::Party::new(archive::Config { wrapping: wrapping.clone(), shelf: Table::new() });
    let mut courier = courier::Party::new(courier::Config { wrapping, door_code: Nonce::from_bytes(&CODE).unwrap() });
    let (mut near, mut far) = Memory::pair();
    for _ in 0..2 {
        courier.post(&mut near, &Public::from(&[1; 100]), &Secret::from(&[2; 100])).unwrap();
    }
    assert!(code_is_on_the_heap());
    drop(courier);
    let (cover, letter) = (archive.read_cover(&mut far).unwrap(), archive.read_letter(&mut far).unwrap());
    assert!(!code_is_on_the_heap() && !WAS_FREED_UNWIPED.load(Relaxed));
    assert_eq!((cover.unwrap().len(), letter.unwrap().len()), (100, 100));

    let [sender, receiver] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    sender.connect(receiver.local_addr().unwrap()).unwrap();
    let (mut link, before) = (Udp::new(receiver, []), heap_size());
    for place in 0..200u8 {
        sender.send(&[place; 65]).unwrap();
        archive.shelve(&mut link, &Public::from(&[place])).unwrap();
    }
    // One buffer to read into, and the entries with the table's own nodes.
    assert!(heap_size() - before < 65_536 + 200 * 512);
}
