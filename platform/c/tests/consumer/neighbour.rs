//! Another Rust static library of the same game.

/// Allocates, panics and catches that. Gives whether all of it worked.
#[unsafe(no_mangle)]
extern "C" fn neighbour_works() -> bool {
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| std::panic::panic_any(vec![7_u8; 1000]));
    caught.is_err_and(|payload| payload.is::<Vec<u8>>())
}
