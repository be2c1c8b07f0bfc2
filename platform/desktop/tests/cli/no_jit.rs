//! The demo in a process that the kernel forbids to make memory executable.

use libc::{EPERM, MAP_ANONYMOUS, PROT_EXEC, PROT_WRITE};
use memmap2::MmapMut;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::support::Desk;

/// It binds this thread and its children. They can still map a program's file, unwritable.
fn forbid_new_code() {
    let has = |argument, bits: i32| {
        let (width, bits) = (SeccompCmpArgLen::Dword, bits as u64);
        SeccompCondition::new(argument, width, SeccompCmpOp::MaskedEq(bits), bits).unwrap()
    };
    let rule = |conditions| SeccompRule::new(conditions).unwrap();
    let executable = || has(2, PROT_EXEC);
    let mappings = [has(2, PROT_WRITE), has(3, MAP_ANONYMOUS)];
    let rules = [
        (libc::SYS_mmap, mappings.map(|also| rule(vec![executable(), also])).into()),
        (libc::SYS_mprotect, vec![rule(vec![executable()])]),
        (libc::SYS_pkey_mprotect, vec![rule(vec![executable()])]),
        (libc::SYS_memfd_create, Vec::new()),
    ];
    let (denied, machine) = (SeccompAction::Errno(EPERM as u32), std::env::consts::ARCH.try_into());
    let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, denied, machine.unwrap());
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

#[test]
fn the_demo_plays_where_no_memory_can_be_made_executable() {
    let as_a_jit_would = || MmapMut::map_anon(4096).unwrap().make_exec().map(drop);
    let play = || Desk::empty().pipit("run --strict").exits(0).transcript();
    as_a_jit_would().unwrap();
    let confined = std::thread::spawn(move || {
        forbid_new_code();
        assert_eq!(as_a_jit_would().unwrap_err().raw_os_error(), Some(EPERM));
        play()
    });
    assert_eq!(confined.join().unwrap(), play());
}
