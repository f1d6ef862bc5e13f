import { setUpBooks } from "./books.js";
import { setUpDialogs } from "./dialogs.js";
import { setUpFiles } from "./files.js";
import { setUpKeywords } from "./keywords.js";
import { setUpPreferences } from "./preferences.js";
import { setUpRequests } from "./requests.js";
import { setUpTabs } from "./tabs.js";
import { setUpCopying } from "./telling.js";

setUpRequests();
setUpDialogs();
setUpTabs();
setUpFiles();
setUpBooks();
setUpKeywords();
setUpCopying();
setUpPreferences();
