// The link is used up by this POST and not by the GET, which a link scanner may send.
document.querySelector("form button").click();
