//! Drafts of system files from OpenAPI documents.

use dfalearn_core::Result;
use dfalearn_io::Input;
use dfalearn_sul::{Draft, DraftOptions};
use dfalearn_testing::assert_refused;

const SHOP: &str = r##"
openapi: 3.0.3
servers: [{url: "https://shop.example.org/{version}", variables: {version: {default: v1}}}]
paths:
  /orders:
    post:
      operationId: createOrder
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses:
        201: {content: {application/json: {schema: {properties: {data: {$ref: "#/components/schemas/Order"}}}}}}
  /orders/{id}:
    parameters: [&id {name: id, in: path, schema: {type: integer}}]
    delete: {summary: Cancel, security: [{key: []}]}
  /payments:
    post:
      requestBody: {content: {application/json: {schema: {properties: {orderId: {type: integer}}}}}}
      responses:
        200: {links: {r: {operationId: receipt, parameters: {code: $response.header.X-Code}}}}
  /receipts/{id}:
    put:
      operationId: receipt
      parameters: [*id, {name: code, in: query, required: true}]
      requestBody: {content: {"multipart/form-data\naddress = 'x'": {}}}
      responses: {200: {$ref: "other.yaml#/ok"}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Order:
      required: [id, note, count, parent]
      properties:
        id: {type: integer, readOnly: true}
        note: {example: "{env:HOME} {id}\n\"quoted\""}
        count: {allOf: [{type: integer}, {minimum: 3}]}
        optional: {$ref: "#/components/schemas/Order"}
"##;

fn create_draft(document: &str) -> Result<Draft> {
    Draft::from_openapi(Input::new("api.yaml", document.as_bytes()), &DraftOptions::default())
}

#[test]
fn replies_are_linked_to_parameters_and_the_rest_is_listed() {
    let Draft { text, notes, .. } = create_draft(SHOP).unwrap();
    let expected = [
        r#"address = "http://127.0.0.1:8000/v1""#,
        "[captures]",
        r#"order_id = { json = "/data/id", from = "CREATE_ORDER", initial = 0 }"#,
        r#"payment_code = { header = "X-Code", from = "POST_PAYMENTS", initial = "0" }"#,
        "[inputs]",
        r#"CREATE_ORDER = { request = "POST /orders", json = { note = "{{env:HOME}} {{id}}\n\"quoted\"", count = 3 } }"#,
        r#"CANCEL = { request = "DELETE /orders/{order_id}", headers = { X-Key = "{env:DFALEARN_KEY}" } }"#,
        r#"POST_PAYMENTS = { request = "POST /payments", json = { orderId = "{order_id}" } }"#,
        r#"RECEIPT = { request = "PUT /receipts/1", query = { code = "{payment_code}" } }"#,
    ];
    assert_eq!(Vec::from_iter(text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))), expected);
    let parts = ["shop.example.org", "DFALEARN_KEY", "fixed value", "multipart/form-data", "other.yaml"];
    assert!(
        notes.len() == parts.len() && notes.iter().zip(parts).all(|(note, part)| note.to_string().contains(part)),
        "{notes:?}"
    );
}

#[test]
fn a_recursive_schema_has_a_finite_example() {
    let document = SHOP.replace("count, parent]", "count, optional]");
    assert!(create_draft(&document).unwrap().text.contains("optional = { note"));
}

#[test]
fn invalid_and_huge_documents_are_refused() {
    let aliases = String::from_iter((1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)));
    for (document, expected) in [
        ("swagger: '2.0'", "not an OpenAPI 3"),
        ("", "not an OpenAPI 3"),
        ("{\"openapi\": ", "not JSON"),
        ("a: b\nc: [", "api.yaml:3: this is not YAML"),
        ("openapi: 3.1", "no operation"),
        (&"- ".repeat(200), "levels of nesting"),
        (&format!("a0: &a0 {}\n{aliases}", "x".repeat(10_000)), "aliases are expanded"),
    ] {
        assert_refused(create_draft(document), expected);
    }
}
