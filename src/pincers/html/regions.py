"""The parts of a page that belong to the site and not to the page, as selectors."""

NAVIGATION = "nav, [role=navigation], #nav, .nav, .navbar, .menu, a[class*=skip i], body > a[href^='#']"
HEADER = ":is(header, [role=banner], #header, .header, .site-header):not(main *, article *, :has(p))"
FOOTER = "footer, [role=contentinfo], #footer, .footer, .site-footer"
SIDEBAR = "aside, #sidebar, .sidebar"
OVERLAY = "dialog, [role=dialog], [id*=cookie i], [class*=cookie-banner], #onetrust-consent-sdk"
SITE_FRAME = (
    f":is({NAVIGATION}, {HEADER}, {FOOTER}, {SIDEBAR}, {OVERLAY}):not(body, html, :has(main, article))"
)
