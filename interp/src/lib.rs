//! The WebAssembly Component Model on `wasmi`.
#![no_std]
