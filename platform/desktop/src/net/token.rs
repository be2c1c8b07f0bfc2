//! The secret that a host and its joiners have in common.

use std::net::SocketAddr;
use std::{env, fmt};

use crate::error::Error;

const VARIABLE: &str = "PIPIT_TOKEN";

/// The secret that lets a machine join. It admits to a handshake, and encrypts nothing itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Token(pub(super) [u8; 32]);

impl Token {
    /// Known to all, and so only for loopback.
    pub(super) const OPEN: Self = Self([0; _]);

    /// Other users of a machine can read its command lines, so it is no flag.
    pub(crate) fn from_environment() -> Result<Option<Self>, Error> {
        let Some(text) = env::var_os(VARIABLE).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let advice =
            || format!("{VARIABLE} must be the 64 hexadecimal digits that `pipit host` printed");
        text.to_str().and_then(Self::parse).map(Some).ok_or_else(|| Error::Usage(advice()))
    }

    pub(super) fn to_host(address: SocketAddr, given: Option<Self>) -> Self {
        Self::to_join(address, given).unwrap_or_else(|_| Self(renetcode::generate_random_bytes()))
    }

    pub(crate) fn to_join(address: SocketAddr, given: Option<Self>) -> Result<Self, Error> {
        given.or(address.ip().is_loopback().then_some(Self::OPEN)).ok_or_else(|| {
            Error::Usage(format!("a host off loopback needs a join token; set {VARIABLE} to the one that `pipit host` printed"))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let digits: Vec<_> =
            text.trim().chars().map(|it| it.to_digit(16)).collect::<Option<_>>()?;
        let (pairs, []) = digits.as_chunks() else { return None };
        let bytes: Vec<_> = pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect();
        bytes.try_into().ok().map(Self).filter(|&token| token != Self::OPEN)
    }

    /// What a host prints, for its operator to pass on. A token that they gave stays out of their logs.
    pub(super) fn invitation(self, address: SocketAddr, was_given: bool) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "listening on {address}; ")?;
            if self == Self::OPEN {
                return write!(f, "join from this machine with:\n  pipit join {address}");
            } else if was_given {
                return write!(f, "joiners need the same {VARIABLE}");
            }
            let digits = String::from_iter(self.0.map(|byte| format!("{byte:02x}")));
            let join = match address.ip().is_unspecified() {
                true => format!("pipit join THIS-MACHINE:{}", address.port()),
                false => format!("pipit join {address}"),
            };
            // A joiner's shell need not be the host's.
            writeln!(f, "whoever has the token can join, so pass a line on privately.")?;
            writeln!(f, "On Linux or macOS:\n  {VARIABLE}={digits} {join}")?;
            writeln!(f, "In PowerShell:\n  $env:{VARIABLE}='{digits}'; {join}")?;
            write!(f, "In cmd:\n  set {VARIABLE}={digits} && {join}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No socket is opened: the rules are functions of the address.
    #[test]
    fn off_loopback_a_host_makes_a_token_and_a_joiner_needs_it() {
        let [near, far] = ["127.0.0.1:9", "0.0.0.0:9"].map(|it| it.parse().unwrap());
        assert_eq!(Token::to_host(near, None), Token::OPEN);
        let token = Token::to_host(far, None);
        assert!(token != Token::OPEN && token != Token::to_host(far, None));
        assert!(Token::to_join(far, None).unwrap_err().to_string().contains("PIPIT_TOKEN"));

        assert!(!token.invitation(far, true).to_string().contains("PIPIT_TOKEN="));
        let invitation = token.invitation(far, false).to_string();
        let (digits, command) = invitation.split_once("PIPIT_TOKEN=").unwrap().1.split_at(64);
        assert_eq!(Token::parse(digits), Some(token));
        assert!(command.starts_with(" pipit join THIS-MACHINE:9\n"));
        for wrong in [&digits[1..], &digits[2..], &"0".repeat(64), &"é".repeat(32)] {
            assert_eq!(Token::parse(wrong), None);
        }
    }

    #[test]
    fn this_systems_shell_takes_the_token_from_its_line() {
        let (shell, flag, heading, show) = match cfg!(windows) {
            true => ("cmd", "/c", "In cmd:", "set PIPIT_TOKEN"),
            false => ("sh", "-c", "On Linux or macOS:", "env"),
        };
        let (token, address) = (Token([7; _]), "192.0.2.7:9".parse().unwrap());
        let invitation = token.invitation(address, false).to_string();
        let line = invitation.lines().skip_while(|line| *line != heading).nth(1).unwrap();
        let line = line.trim().replace("pipit join 192.0.2.7:9", show);
        let shown = std::process::Command::new(shell).args([flag, &line]).output().unwrap().stdout;
        let shown = String::from_utf8_lossy(&shown);
        let value = shown.lines().find_map(|line| line.strip_prefix("PIPIT_TOKEN="));
        assert_eq!(value.and_then(Token::parse), Some(token));
    }
}
