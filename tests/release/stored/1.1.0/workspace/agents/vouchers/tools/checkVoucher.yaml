tools:
  checkVoucher:
    extends: SHOP_GET_VOUCHER
    description: Say what a voucher is worth, and whether it can still be used.
    preprocess: _vouchers.py:tidy_code
    read_only: true
    mapping: {euros: amount, usable: "!redeemed"}
    args_fixture: {code: " welcome "}
