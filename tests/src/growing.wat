;; A half that grows its memory on a schedule. It marks both ends of every page, and traps if a mark
;; is ever wrong or a new page is not blank, so a memory that is moved badly changes the transcript.
(component
  (type $uuid' (record (field "high" u64) (field "low" u64)))
  (import "uuid" (type $uuid (eq $uuid')))
  (type $context' (record (field "id" $uuid) (field "raised-at" u64) (field "now" u64)))
  (import "context" (type $context (eq $context')))
  (type $level' (enum "trace" "debug" "info" "warn" "error"))
  (import "level" (type $level (eq $level')))
  (import "ironlark:host/log@0.1.0" (instance $log
    (export "log" (func (param "lvl" $level) (param "msg" string)))))

  (core module $heap
    (memory (export "memory") (; pages ;))
    (data (i32.const 16) "grew")
    (data "(; ballast ;)"))
  (core instance $heap (instantiate $heap))
  (core func $log (canon lower (func $log "log") (memory (core memory $heap "memory"))))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "host" "log" (func $log (param i32 i32 i32)))
    (global $marked (mut i32) (i32.const 0))
    (func $mark (param $at i32) (param $page i32) (local $mark i32)
      (local.set $mark (i32.add (local.get $at) (i32.const (; mark ;))))
      (if (i32.ne (i32.load (local.get $at))
            (select (local.get $mark) (i32.const 0) (i32.lt_u (local.get $page) (global.get $marked))))
        (then unreachable))
      (i32.store (local.get $at) (local.get $mark)))
    (func $mark-all (local $page i32)
      (loop $next
        (call $mark (i32.shl (local.get $page) (i32.const 16)) (local.get $page))
        (call $mark (i32.or (i32.shl (local.get $page) (i32.const 16)) (i32.const 0xfffc)) (local.get $page))
        (br_if $next (i32.lt_u (local.tee $page (i32.add (local.get $page) (i32.const 1))) (memory.size))))
      (global.set $marked (memory.size)))
    (func $grow (param $pages i32)
      (if (i32.lt_s (memory.grow (local.get $pages)) (i32.const 0)) (then unreachable))
      (call $log (i32.const 2) (i32.const 16) (i32.const 4)))
    (func (export "init") (call $mark-all))
    (func (export "on-tick") (param i64 i64 i64) (param $now i64) (param f32)
      (; schedule ;)
      (call $mark-all)))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "host" (instance (export "log" (func $log))))))

  (func $init async (canon lift (core func $main "init")))
  (func $on-tick async (param "ctx" $context) (param "dt" f32) (canon lift (core func $main "on-tick")))
  (instance $api (export "init" (func $init)) (export "on-tick" (func $on-tick)))
  (export "ironlark:host/(; side ;)-api@0.1.0" (instance $api)))
