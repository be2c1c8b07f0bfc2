//! Commands that fail, waste time or memory, or try the walls of the WASI sandbox.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::task::Poll;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, io, net, process, thread};

use crate::Words;

thread_local! {
    static CANVAS: RefCell<Vec<u8>> = RefCell::default();
    static FIRST_READING: Instant = Instant::now();
}

pub(crate) async fn run(name: &str, words: &mut Words<'_>) -> Option<String> {
    match name {
        "print" => println!("{}", words.rest()),
        "eprint" => eprintln!("{}", words.rest()),
        "panic" => panic!("{}", words.rest()),
        "spin" => loop {
            black_box(());
        },
        "burn" => {
            _ = black_box((0..words.number()).fold(1u32, |value, step| value.rotate_left(5) ^ step))
        }
        "recurse" => _ = black_box(recurse(black_box(0))),
        "grow" => _ = core::arch::wasm32::memory_grow::<0>(words.number::<usize>() * 16),
        "fill" => CANVAS.with_borrow_mut(|canvas| {
            canvas.clear();
            canvas.reserve_exact(words.number::<usize>() << 10);
            black_box(canvas.spare_capacity_mut()).fill(std::mem::MaybeUninit::new(1));
        }),
        "exit" => process::exit(0),
        "yield" => yield_once().await,
        "sleep" => thread::sleep(Duration::from_millis(words.number())),
        _ => return Some(try_sandbox(name, words)),
    }
    None
}

fn try_sandbox(name: &str, words: &mut Words<'_>) -> String {
    let verdict =
        |result: io::Result<String>| result.unwrap_or_else(|error| format!("{:?}", error.kind()));
    match name {
        "clock" => {
            let wall = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            format!(
                "elapsed={} wall={}",
                FIRST_READING.with(Instant::elapsed).as_millis(),
                wall.as_millis()
            )
        }
        "random" => format!("{:016x}", RandomState::new().hash_one(0)),
        "env" => format!("vars={} args={}", env::vars_os().count(), env::args_os().count()),
        "open" => verdict(fs::read_to_string(words.text())),
        "bind" => {
            verdict(net::UdpSocket::bind((net::Ipv4Addr::LOCALHOST, 0)).map(|_| "bound".into()))
        }
        "stdin" => {
            verdict(io::read_to_string(io::stdin()).map(|text| format!("{} bytes", text.len())))
        }
        unknown => panic!("the puppet has no command `{unknown}`"),
    }
}

/// It takes no room on the guest's own stack, so it is the host's that overflows.
#[inline(never)]
fn recurse(depth: u32) -> u32 {
    if depth == u32::MAX { depth } else { recurse(depth + 1).rotate_left(depth) ^ depth }
}

async fn yield_once() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
