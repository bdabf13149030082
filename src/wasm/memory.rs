//! Turns running out of memory into an error that says so. By default it is a trap named "unreachable".

use crate::{Error, Result};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// WebAssembly has 4 GB at most. No new input is read past this, which leaves room for the largest.
const MOST_HELD: usize = 2560 << 20;
const ADVICE: &str = "Call free() on the races and CRFs that are no longer needed";

static HELD: AtomicUsize = AtomicUsize::new(0);

/// Fails if so much memory is held that a large input might not fit.
pub fn check_room() -> Result<()> {
    match HELD.load(Relaxed) {
        ..=MOST_HELD => Ok(()),
        held => {
            Err(Error::refused(format!("the engine is out of memory: it holds {} MB. {ADVICE}", held >> 20)))
        }
    }
}

/// The system's allocator, with a count of the bytes held.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Counts a block that replaces one of `old` bytes. A phone may refuse memory long before the limit.
fn count(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    if block.is_null() {
        // Nothing can be allocated here, and the alternative is a trap, which runs no destructors either.
        wasm_bindgen::throw_str(
            "the engine is out of memory. Use a smaller input, or free() what is no longer needed",
        );
    }
    HELD.fetch_add(new.wrapping_sub(old), Relaxed);
    block
}

// SAFETY: each call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(unsafe { System.realloc(block, layout, size) }, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
