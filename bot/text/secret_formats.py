"""The formats of credentials, as regular expressions.

Most prefixes and lengths are those in gitleaks' rules (github.com/gitleaks/gitleaks, MIT licence).
Formats that cannot be told from a hash or an id are left out.

Matching must take linear time. So an open-ended run either ends its pattern, or cannot contain the
start of another match.
"""

_BASE62 = "[A-Za-z0-9]"
_BASE64 = "[A-Za-z0-9+/]"
_HEX = "[0-9a-fA-F]"

_MODEL_PROVIDERS = (
    r"sk-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter
    rf"(?:xai-|pplx-|csk-|r8_|api_org_){_BASE62}{{30,}}",
    r"(?:hf|gsk|pcsk|lsv2_pt|lsv2_sk)_\w{30,}|(?:nvapi|tvly)-[\w-]{30,}",
    rf"(?:ABSK|bedrock-api-key-){_BASE64}{{28,}}=*",
)
_CLOUDS = (
    r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b",  # Amazon
    r"AIza[\w-]{35,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{28,}",  # Google
    r"[\w~.]{3}\dQ~[\w~.-]{31,34}",  # Azure
    rf"LTAI{_BASE62}{{20}}\b",  # Alibaba
    rf"do[opr]_v1_{_HEX}{{64,}}",  # DigitalOcean
    rf"v1\.0-{_HEX}{{24}}-{_HEX}{{146}}",  # Cloudflare
    rf"fo1_[\w-]{{43,}}|fm(?:1[ar]|2)_{_BASE64}{{100,}}=*",  # Fly.io
    r"(?:HRKU-|tk-us-|sha256~)[\w-]{36,}",  # Heroku, Scalingo, OpenShift
    r"pscale_(?:tkn|oauth|pw)_[\w=.-]{31,}[\w=]",  # PlanetScale
    rf"dapi{_HEX}{{32,}}(?:-\d)?|pul-{_HEX}{{40,}}",  # Databricks, Pulumi
    rf"{_BASE62}{{14}}\.atlasv1\.[\w=-]{{60,}}",  # Terraform
)
_DEVELOPER_TOOLS = (
    r"gh[pousr]_\w{30,}|github_pat_\w{30,}",
    r"gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)-[\w-]{20,}(?:\.[0-9a-z.]{9,12}\b)?",
    r"GR1348941[\w-]{20,}",  # GitLab runners
    r"(?:npm|wk|rubygems|CLOJARS|sgp|sq[uap]|rdme|pnu|lin_api|ntn)_\w{30,}|pypi-[\w-]{50,}",
    r"dckr_pat_[\w-]{27,}|ATATT3[\w=-]{100,}",  # Docker, Atlassian
    rf"(?:AKCp|cmVmd){_BASE62}{{59,}}",  # Artifactory
    rf"PMAK-{_HEX}{{24}}-{_HEX}{{34,}}",  # Postman
    rf"[ps]at\.[\w-]{{22}}\.{_BASE62}{{24}}\.{_BASE62}{{20,}}",  # Harness
    rf"(?:ico|p8e)-{_BASE62}{{32}}\b|API-[A-Z0-9]{{26}}\b",  # Infracost, Adobe, Octopus
    rf"(?:glc_|eyJrIjoi){_BASE64}{{32,}}=*|glsa_\w{{41,}}",  # Grafana
    r"sntry[su]_[\w+/=]{64,}|NR(?:AK|II|JS)-[\w-]{19,}",  # Sentry, New Relic
    rf"dt0c01\.{_BASE62}{{24}}\.{_BASE62}{{64,}}",  # Dynatrace
)
_SECRET_STORES = (
    rf"ops_eyJ{_BASE64}{{100,}}=*|A3-[A-Z0-9]{{6}}-[A-Z0-9-]{{11,12}}(?:-[A-Z0-9]{{5}}){{3}}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{58,}|hv[sb]\.[\w-]{24,}",  # age, Vault
    rf"dp\.(?:pt|ct|sa|st(?:\.[\w-]{{2,35}})?)\.{_BASE62}{{40,}}",  # Doppler
)
_COMMERCE = (
    r"[sr]k_(?:live|test|prod)_\w{16,}|whsec_\w{24,}",  # Stripe
    rf"shp(?:at|ca|pa|ss)_{_HEX}{{32,}}",  # Shopify
    r"sq0(?:atp|csp)-[\w-]{22,}|(?:shippo|duffel)_(?:live|test)_[\w=-]{40,}",
    rf"EZ[AT]K{_BASE62}{{54}}\b|FLWSECK(?:_TEST)?-[\w-]{{12,}}",  # EasyPost, Flutterwave
    rf"access-(?:sandbox|development|production)-{_HEX}{{8}}-[0-9a-f-]{{27}}",  # Plaid
)
_MESSAGING = (
    r"(?:xoxe\.)?x(?:ox[abeoprs]|app)-[\w-]{10,}",  # Slack
    r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"\d{8,10}:AA[\w-]{32,}",  # Telegram
    r"SG\.[\w-]{20,}\.[\w-]{30,}|xkeysib-[\w-]{64,}",  # SendGrid, Brevo
    rf"SK{_HEX}{{32}}\b|{_HEX}{{32}}-us\d\d?\b",  # Twilio, Mailchimp
    rf"EAA[MC]{_BASE62}{{100,}}",  # Facebook
    rf"pat{_BASE62}{{14}}\.{_HEX}{{64,}}",  # Airtable
    r"(?:tfp_|fio-u-|dnkey-)[\w=-]{59,}|sl\.[\w=-]{130,}",  # Typeform, Frame.io, Defined, Dropbox
    r"(?<=hooks\.slack\.com/services/)[\w/]{20,}",
    r"(?<=hooks\.slack\.com/triggers/)[\w/]{20,}|(?<=hooks\.slack\.com/workflows/)[\w/]{20,}",
    r"(?<=discord\.com/api/webhooks/)[\w/-]{40,}|(?<=discordapp\.com/api/webhooks/)[\w/-]{40,}",
    r"(?<=\.office\.com/webhookb2/)[\w@/-]{100,}",
)
_STANDARDS = (
    r"eyJ(?:(?!_eyJ)[\w-]){8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",  # JSON Web Tokens
    r"(?<=Bearer )(?=[\w.~+/-]*\d)[\w.~+/-]{24,}=*",
    rf"(?<=Authorization: Basic ){_BASE64}{{12,}}=*",
)

FORMATS = (
    *_MODEL_PROVIDERS,
    *_CLOUDS,
    *_DEVELOPER_TOOLS,
    *_SECRET_STORES,
    *_COMMERCE,
    *_MESSAGING,
    *_STANDARDS,
)
