//! `wasi:filesystem` and `wasi:sockets`: there is no folder to start from, and no socket is made.

use pipit_interp::{Borrow, Kind, Lower, Own, Resource, Shape, Sink, Text, Trap, Typed, cases};

use super::cli::empty_list;
use super::{never_callable, resources};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};

resources! {
    Descriptor = "descriptor" of "wasi:filesystem/types@0.2.0";
    Network = "network" of "wasi:sockets/network@0.2.0";
    Addresses = "resolve-address-stream" of "wasi:sockets/ip-name-lookup@0.2.0";
    TcpSocket = "tcp-socket" of "wasi:sockets/tcp@0.2.0";
    UdpSocket = "udp-socket" of "wasi:sockets/udp@0.2.0";
}

pub(super) const FILES: Interface = Interface::new(
    Descriptor::INTERFACE,
    &[never_callable("[method]*"), never_callable("filesystem-error-code")],
)
.with_resources(&[Descriptor::NAME, "directory-entry-stream"]);
pub(super) const PREOPENS: Interface = Interface::new(
    "wasi:filesystem/preopens@0.2.0",
    &[import!("get-directories", empty_list::<(Own<Descriptor>, &str)>)],
);

pub(super) const NETWORK: Interface =
    Interface::new(Network::INTERFACE, &[never_callable("network-error-code")])
        .with_resources(&[Network::NAME]);
pub(super) const INSTANCE_NETWORK: Interface = Interface::new(
    "wasi:sockets/instance-network@0.2.0",
    &[import!("instance-network", instance_network)],
);
pub(super) const NAME_LOOKUP: Interface = Interface::new(
    Addresses::INTERFACE,
    &[import!("resolve-addresses", resolve_addresses), never_callable("[method]*")],
)
.with_resources(&[Addresses::NAME]);
pub(super) const TCP: Interface =
    Interface::new(TcpSocket::INTERFACE, &[never_callable("[method]*")])
        .with_resources(&[TcpSocket::NAME]);
pub(super) const UDP: Interface =
    Interface::new(UdpSocket::INTERFACE, &[never_callable("[method]*")]).with_resources(&[
        UdpSocket::NAME,
        "incoming-datagram-stream",
        "outgoing-datagram-stream",
    ]);
pub(super) const TCP_CREATE: Interface = Interface::new(
    "wasi:sockets/tcp-create-socket@0.2.0",
    &[import!("create-tcp-socket", create_socket::<TcpSocket>)],
);
pub(super) const UDP_CREATE: Interface = Interface::new(
    "wasi:sockets/udp-create-socket@0.2.0",
    &[import!("create-udp-socket", create_socket::<UdpSocket>)],
);

enum AddressFamily {
    V4,
    V6,
}

cases!(Enum AddressFamily { "ipv4" V4, "ipv6" V6 });

/// The case `access-denied` of the sockets' `error-code`, which is found by its name.
struct AccessDenied;

impl Typed for AccessDenied {
    const SHAPE: Shape = Shape::Any;
}

impl Lower for AccessDenied {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let case = to
            .ty()
            .members()
            .take(32)
            .position(|(name, _)| name == "access-denied")
            .filter(|_| to.ty().kind() == Kind::Enum);
        to.case(case.ok_or(Trap::Abi("a socket's `error-code` has no `access-denied`"))? as u32)
            .map(drop)
    }
}

fn instance_network(_: &mut Host<'_>, _: Caller, (): ()) -> Plain<Own<Network>> {
    Ok(Own::new(0))
}

fn resolve_addresses(
    _: &mut Host<'_>,
    _: Caller,
    _: (Borrow<Network>, Text<'_>),
) -> Plain<Result<Own<Addresses>, AccessDenied>> {
    Ok(Err(AccessDenied))
}

fn create_socket<S>(
    _: &mut Host<'_>,
    _: Caller,
    _: (AddressFamily,),
) -> Plain<Result<Own<S>, AccessDenied>> {
    Ok(Err(AccessDenied))
}
