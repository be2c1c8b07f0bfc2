;; Asks the host for names and returns them, and waits for an answer that the host may defer.
(component
  (import "names" (func $names (param "prefix" string) (result (list string))))
  (import "ask" (func $ask async (param "question" u32) (result u32)))

  (core module $libc
    (memory (export "memory") 1)
    (global $next (mut i32) (i32.const 64))
    (func (export "realloc") (param i32 i32 i32) (param $bytes i32) (result i32)
      (global.get $next)
      (i32.add (global.get $next) (i32.add (local.get $bytes) (i32.const 7)))
      (global.set $next (i32.and (i32.const -8)))))
  (core instance $libc (instantiate $libc))
  (alias core export $libc "memory" (core memory $memory))
  (alias core export $libc "realloc" (core func $realloc))
  (core func $names (canon lower (func $names) (memory $memory) (realloc $realloc)))
  (core func $ask (canon lower (func $ask)))

  (core module $main
    (import "" "names" (func $names (param i32 i32 i32)))
    (import "" "ask" (func $ask (param i32) (result i32)))
    (func (export "relay") (param i32 i32) (result i32)
      (call $names (local.get 0) (local.get 1) (i32.const 8))
      (i32.const 8))
    (func (export "wait") (param i32) (result i32)
      (call $ask (call $ask (local.get 0)))))
  (core instance $main (instantiate $main
    (with "" (instance (export "names" (func $names)) (export "ask" (func $ask))))))

  (func (export "relay") async (param "prefix" string) (result (list string))
    (canon lift (core func $main "relay") (memory $memory) (realloc $realloc)))
  (func (export "wait") async (param "question" u32) (result u32)
    (canon lift (core func $main "wait"))))
