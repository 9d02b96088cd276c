//! TLS over any byte stream, from the start of a connection or after a STARTTLS command.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dfalearn_core::Control;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{Resumption, WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{AlertDescription, CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct};
use rustls::{RootCertStore, SignatureScheme};

use super::interface::{CHUNK_BYTES, Received, TlsFiles, Transport};
use crate::process::POLL_INTERVAL;

/// The number of reads without application data after which [`Transport::receive`] returns.
const MAX_EMPTY_READS: usize = 16;

/// The trusted certificates and the identity of a client.
pub(crate) struct TlsClient(Arc<ClientConfig>);

impl TlsClient {
    /// Reads `files`. The operating system's roots are trusted too.
    pub(crate) fn new(files: &TlsFiles) -> io::Result<Self> {
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but builds far quicker than aws-lc")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let trusted = files.trust.iter().map(|path| read_certificates(path)).collect::<io::Result<Vec<_>>>()?.concat();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        trusted.iter().try_for_each(|certificate| roots.add(certificate.clone())).map_err(io::Error::other)?;
        let chain_verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build();
        let verifier = Verifier { chain_verifier: chain_verifier.map_err(io::Error::other)?, trusted };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder =
            builder.map_err(io::Error::other)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &files.identity {
            None => builder.with_no_client_auth(),
            Some((certificate, key_path)) => {
                let key = PrivateKeyDer::from_pem_file(key_path).map_err(|error| name_file(key_path, &error))?;
                builder.with_client_auth_cert(read_certificates(certificate)?, key).map_err(io::Error::other)?
            }
        };
        // A resumed session would carry state from one run into the next.
        config.resumption = Resumption::disabled();
        Ok(TlsClient(Arc::new(config)))
    }

    /// Performs a handshake on `stream` within `timeout`, with a server whose certificate must be valid for `host`.
    pub(crate) fn start_tls(
        &self,
        stream: Box<dyn Transport>,
        host: &str,
        timeout: Duration,
        control: &Control,
    ) -> io::Result<Box<dyn Transport>> {
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let mut connection = ClientConnection::new(self.0.clone(), name).map_err(io::Error::other)?;
        connection.set_buffer_limit(None);
        let mut transport = TlsTransport { stream, connection, ciphertext: VecDeque::new() };
        let (start_time, mut buffer) = (Instant::now(), vec![0; CHUNK_BYTES]);
        transport.flush()?;
        while transport.connection.is_handshaking() {
            if control.stopped().is_some() || start_time.elapsed() > timeout {
                return Err(ErrorKind::TimedOut.into());
            } else if let Received::Closed = transport.decrypt(&mut buffer, POLL_INTERVAL).map_err(io::Error::other)? {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(Box::new(transport))
    }
}

fn name_file(path: &str, cause: &dyn std::fmt::Display) -> io::Error {
    io::Error::other(format!("{path}: {cause}"))
}

fn read_certificates(path: &str) -> io::Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(certificates) if certificates.is_empty() => Err(name_file(path, &"it has no PEM certificate")),
        result => result.map_err(|error| name_file(path, &error)),
    }
}

/// Verifies a chain as browsers do, and also accepts a server certificate that is itself among the trusted ones.
#[derive(Debug)]
struct Verifier {
    chain_verifier: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let result = self.chain_verifier.verify_server_cert(certificate, intermediates, name, ocsp_response, now);
        // `openssl req -x509` marks a certificate as an authority's, which is refused after its dates have been checked.
        let lacks_only_issuer = match &result {
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(cause))) => {
                matches!(cause.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
            }
            result => matches!(result, Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer))),
        };
        match (lacks_only_issuer, self.trusted.contains(certificate)) {
            (true, true) => {
                verify_server_name(&certificate.try_into()?, name).map(|()| ServerCertVerified::assertion())
            }
            (true, false) => Err(CertificateError::UnknownIssuer.into()),
            (false, _) => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chain_verifier.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chain_verifier.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chain_verifier.supported_verify_schemes()
    }
}

struct TlsTransport {
    stream: Box<dyn Transport>,
    connection: ClientConnection,
    /// Bytes from `stream` that `connection` has not taken yet.
    ciphertext: VecDeque<u8>,
}

impl TlsTransport {
    fn flush(&mut self) -> io::Result<()> {
        let mut records = Vec::new();
        while self.connection.wants_write() {
            self.connection.write_tls(&mut records)?;
        }
        if records.is_empty() { Ok(()) } else { self.stream.send(&records) }
    }

    /// Passes some ciphertext to the connection, and reads more into `buffer` first if there is none.
    fn decrypt(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<Received, rustls::Error> {
        if self.ciphertext.is_empty() {
            match self.stream.receive(buffer, timeout) {
                Received::Bytes(count) => self.ciphertext.extend(&buffer[..count]),
                received => return Ok(received),
            }
        }
        let Ok(count @ 1..) = self.connection.read_tls(&mut self.ciphertext) else { return Ok(Received::Closed) };
        let result = self.connection.process_new_packets();
        // A stream reports a failed write in its next read.
        let _ = self.flush();
        result.map(|_| Received::Bytes(count))
    }
}

impl Transport for TlsTransport {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.connection.writer().write_all(bytes)?;
        self.flush()
    }

    fn receive(&mut self, buffer: &mut [u8], mut timeout: Duration) -> Received {
        use AlertDescription::{
            BadCertificate, CertificateExpired, CertificateRequired, CertificateUnknown, UnknownCA,
        };
        let mut read_count = 0;
        loop {
            match self.connection.reader().read(buffer) {
                Ok(count @ 1..) => return Received::Bytes(count),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                _ => return Received::Closed,
            }
            read_count += usize::from(self.ciphertext.is_empty());
            if read_count > MAX_EMPTY_READS {
                return Received::TimedOut;
            }
            match self.decrypt(buffer, std::mem::take(&mut timeout)) {
                Ok(Received::Bytes(_)) => {}
                Ok(received) => return received,
                // In TLS 1.3 a server rejects a client's certificate only after the client has finished its handshake.
                Err(
                    error @ rustls::Error::AlertReceived(
                        BadCertificate | CertificateExpired | CertificateRequired | CertificateUnknown | UnknownCA,
                    ),
                ) => return Received::Rejected(io::Error::new(ErrorKind::PermissionDenied, error)),
                Err(_) => return Received::Closed,
            }
        }
    }

    fn close_input(&mut self) -> bool {
        self.connection.send_close_notify();
        self.flush().is_ok() && self.stream.close_input()
    }
}
