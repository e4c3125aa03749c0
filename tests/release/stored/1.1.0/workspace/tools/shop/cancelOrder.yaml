# A template words the reply, and sees error replies too.
tools:
  cancelOrder:
    extends: SHOP_CANCEL_ORDER
    destructive: true
    template: >-
      {% if response.status_code == 200 %}Order {{ response.json.id }} is cancelled.{%
      else %}Not cancelled: {{ response.json.message }}{% endif %}
    args_fixture: {id: 8}
