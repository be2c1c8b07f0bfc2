//! Plays a scenario on a release build and on both boards under QEMU, to compare their transcripts.
//!
//! `PIPIT_RELEASE` is the binary to compare with, which `.ci/run release` builds optimised,
//! and `FIRMWARE` the firmware's target folder.
//! `PIPIT_BOARDS=cortex-m` plays on that board alone. With `BOARD_SCENARIOS` set, so does each scenario
//! of the other suites that fits.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use pipit_core::Recording;

/// The partition that the Cortex-M4 has for a pack.
const PACK_BYTES_MAX: usize = 2 << 20;

/// The other machines.
pub struct Boards {
    release: PathBuf,
}

impl Boards {
    /// Plays a pack and a scenario on a board.
    pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../platform/bare-metal/run");

    /// `None` if they have not been built.
    pub fn find() -> Option<Self> {
        let release = env::var_os("FIRMWARE").and(env::var_os("PIPIT_RELEASE"));
        assert!(release.is_some() || env::var("CI").as_deref() != Ok("true"), "CI runs the boards");
        Some(Self { release: release?.into() })
    }

    /// The names of those whose firmware is there.
    pub fn built(&self) -> Vec<String> {
        let names = env::var("PIPIT_BOARDS").unwrap_or("cortex-m cortex-a".into());
        names.split(' ').map(String::from).collect()
    }

    /// Whether the pack loads inside the profile's memory, which only a build that counts its heap knows.
    pub fn have_room_for(&self, pack: &[u8], profile: &str) -> bool {
        if pack.len() > PACK_BYTES_MAX {
            return false;
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, pack).unwrap();
        let mut command = Command::new(&self.release);
        command.args(["run", "--ticks", "0", "--profile", profile, "--content"]).arg(file.path());
        !String::from_utf8_lossy(&command.output().unwrap().stderr).contains("bytes of its profile")
    }

    /// Asserts that each gives this transcript, and that what each board records replays to it here.
    #[track_caller]
    pub fn assert_agree(&self, pack: &[u8], scenario: &[u8], profile: &str, transcript: u64) {
        self.assert_agree_on(&["cortex-m", "cortex-a"], "", pack, scenario, profile, transcript);
    }

    /// The same for these boards alone, with `options` such as `+heap=BYTES` for their firmware.
    #[track_caller]
    pub fn assert_agree_on(
        &self,
        boards: &[&str],
        options: &str,
        pack: &[u8],
        scenario: &[u8],
        profile: &str,
        transcript: u64,
    ) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("pack"), pack).unwrap();
        fs::write(folder.path().join("scenario"), scenario).unwrap();
        let run = |program: &OsStr, words: &str| {
            let mut command = Command::new(program);
            let output = command.args(words.split(' ')).current_dir(&folder).output().unwrap();
            let said = [output.stdout, output.stderr].concat();
            let said = String::from_utf8_lossy(&said).into_owned();
            let is_same = said.contains(&format!("transcript {transcript:016x}"));
            assert!(output.status.success() && is_same, "{words}: not {transcript:016x}\n{said}");
            said
        };
        let words = format!("run --content pack --scenario scenario --profile {profile}");
        run(self.release.as_ref(), &words);

        for board in self.built().iter().filter(|board| boards.contains(&board.as_str())) {
            let said = run(
                Self::SCRIPT.as_ref(),
                &format!("{board} pack scenario {profile}{options}+record"),
            );
            assert!(said.contains("heap:") && said.contains("stack:"), "{said}");
            let recording = fs::read(folder.path().join("board.recording")).unwrap();
            let replayed = Recording::open(&recording).unwrap().replay(
                None,
                &mut crate::Record::default(),
                None,
            );
            assert_eq!(
                replayed.unwrap().session.transcript(),
                transcript,
                "the recording of {board}"
            );
        }
    }
}
