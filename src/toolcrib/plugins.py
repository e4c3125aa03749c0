"""What a package needs in order to add a source of tools, a kind of credential or a secret backend."""

from toolcrib.core.form_fields import FormField as FormField
from toolcrib.core.http import Reply as Reply
from toolcrib.core.http import Request as Request
from toolcrib.core.keys import FileKeys as FileKeys
from toolcrib.core.keys import Url as Url
from toolcrib.core.masking import Masker as Masker
from toolcrib.credentials.access import Access as Access
from toolcrib.credentials.backends import SecretBackend as SecretBackend
from toolcrib.credentials.credential import Credential as Credential
from toolcrib.credentials.credential import token_credential as token_credential
from toolcrib.credentials.grants import GrantError as GrantError
from toolcrib.credentials.grants import Token as Token
from toolcrib.credentials.kind import CredentialKind as CredentialKind
from toolcrib.openapi.names import assign_slugs as assign_slugs
from toolcrib.sources.base import Described as Described
from toolcrib.sources.base import Examined as Examined
from toolcrib.sources.base import Output as Output
from toolcrib.sources.base import Source as Source
from toolcrib.sources.base import Subject as Subject
from toolcrib.sources.base import Written as Written
from toolcrib.sources.execution import Execution as Execution
