//! Transports, against sockets that the tests own.

use std::collections::HashSet;
use std::net::UdpSocket;

use dfalearn_core::{Control, Symbol};
use dfalearn_sul::{Server, System};

use crate::common::TIMEOUT;

#[test]
fn a_udp_server_never_sees_a_source_port_twice() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    let file = format!("address = 'udp://{}'\ninputs.A = {{ send = 'a', replies = 0 }}", socket.local_addr().unwrap());
    let mut server = Server::start(&file.parse().unwrap(), TIMEOUT, &Control::new()).unwrap();
    // Ports drawn at random from the usual 28,000 would repeat about 70 times.
    let mut peers = HashSet::new();
    for _ in 0..2000 {
        server.reset().unwrap();
        server.step(Symbol::new(0)).unwrap();
        assert!(peers.insert(socket.recv_from(&mut [0; 8]).unwrap().1));
    }
}
