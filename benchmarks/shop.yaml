openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /orders/{id}:
    get:
      operationId: getOrder
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
        - {name: expand, in: query, schema: {type: string, enum: [lines, customer]}}
      responses: &responses
        "200":
          description: The order
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
  /orders:
    post:
      operationId: createOrder
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
      responses: *responses
components:
  schemas:
    Order:
      type: object
      required: [customer, lines]
      properties:
        customer: {type: string}
        note: {type: string}
        lines:
          type: array
          items:
            type: object
            properties:
              sku: {type: string}
              quantity: {type: integer, minimum: 1}
