//! TLS, against `openssl s_server` with certificates that each test creates.

use std::path::Path;
use std::process::Command;

use dfalearn_core::Result;

use crate::common::{assert_teacher_fails, run_inputs, start_server};

/// Creates `NAME.pem` and `NAME.key`, which are self-signed unless `options` name an authority.
fn create_certificate(directory: &Path, name: &str, options: &str) {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem \
        -addext subjectAltName=IP:127.0.0.1 {options}"
    );
    let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(directory).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Starts a server that has the certificate `name`, and sends `input`. `DIR` stands for `directory`.
fn send_input(directory: &Path, name: &str, server_options: &str, settings: &str) -> Result<String> {
    let (scheme, input) = if server_options.contains("-www") { ("https", "GET /") } else { ("tls", "hello") };
    let file = format!(
        "start = 'openssl s_server -accept 127.0.0.1:{{port}} -cert DIR/{name}.pem -key DIR/{name}.key {server_options}'\n\
        address = '{scheme}://127.0.0.1:{{port}}'\ninputs.A = '{input}'\n{settings}"
    );
    run_inputs(&mut start_server(&file.replace("DIR", directory.to_str().unwrap()))?, "A A")
}

#[test]
fn a_server_needs_a_trusted_certificate_for_its_name() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    create_certificate(directory, "root", "");
    create_certificate(directory, "leaf", "-CA root.pem -CAkey root.key -addext basicConstraints=CA:FALSE");
    let trust = "tls.trust = 'DIR/root.pem'";
    assert_eq!(send_input(directory, "root", "-www", trust).unwrap(), "200 200");
    assert_eq!(send_input(directory, "leaf", "-rev -tls1_2", trust).unwrap(), "olleh olleh");
    assert_teacher_fails(send_input(directory, "root", "-www", "tls.trust = 'DIR/leaf.pem'"), "UnknownIssuer");
    assert_teacher_fails(
        send_input(directory, "root", "-rev", &format!("{trust}\ntls.server_name = 'other'")),
        "not valid for name",
    );
    assert_teacher_fails(send_input(directory, "root", "-www", "tls.trust = 'DIR/root.key'"), "no PEM certificate");
}

#[test]
fn an_expired_certificate_is_refused_although_it_is_trusted() {
    let directory = tempfile::tempdir().unwrap();
    create_certificate(directory.path(), "old", "");
    let script = "touch index; printf '[ca]\\ndefault_ca=c\\n[c]\\ndatabase=index\\nrand_serial=yes\\nserial=serial\\npolicy=p\\n\
        copy_extensions=copy\\n[p]\\nCN=supplied\\n' >ca.conf && \
        openssl req -new -key old.key -subj /CN=old -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:TRUE -out csr && \
        openssl ca -batch -config ca.conf -selfsign -keyfile old.key -in csr -out old.pem -outdir . -md sha256 \
        -startdate 20200101000000Z -enddate 20200102000000Z";
    let output = Command::new("sh").args(["-c", script]).current_dir(&directory).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_teacher_fails(send_input(directory.path(), "old", "-www", "tls.trust = 'DIR/old.pem'"), "expired");
}

#[test]
fn a_client_presents_its_certificate() {
    let directory = tempfile::tempdir().unwrap();
    ["server", "client"].into_iter().for_each(|name| create_certificate(directory.path(), name, ""));
    let (options, trust) =
        ("-rev -Verify 1 -verify_return_error -CAfile DIR/client.pem", "tls.trust = 'DIR/server.pem'");
    let identity = format!("{trust}\ntls.certificate = 'DIR/client.pem'\ntls.key = 'DIR/client.key'");
    assert_eq!(send_input(directory.path(), "server", options, &identity).unwrap(), "olleh olleh");
    assert_teacher_fails(send_input(directory.path(), "server", options, trust), "refused the client");
}
