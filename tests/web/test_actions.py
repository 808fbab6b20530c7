"""Which links act, by their URL and by their markup."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.web.link_rules.actions import marked_links, url_action
from crawler_project.web.page import Page

HEX = "9f3a" * 8
ACTING = f"""
    /doku.php?id=start&do=revert&rev=17&sectok=9f3a /doku.php?id=start&do=edit /start?do=draftdel
    /index.php?title=Lamp&action=rollback&from=Ann /index.php?title=Lamp&veaction=edit
    /index.php?title=Lamp&x=1&token={HEX}%2B%5C /Lamp?action=DeletePage
    /Lamp?action=quicklink&ticket=00a1.b2 /viewtopic.php?t=3&bookmark=1&hash=1a2b3c4d
    /viewforum.php?f=2&hash=1a2b3c4d&mark=topics /posting.php?mode=delete&p=9
    /wp-admin/post.php?post=7&action=trash /?p=7&_wpnonce=ab12cd34ef /shop/?add-to-cart=7
    /cart/?remove_item={HEX} /flag/flag/bookmark/7?token={HEX} /cron/run?destination=/&token={HEX}
    /node/7/delete /course/mod.php?sesskey=Ab12Cd34Ef&indent=1 /course/view.php?id=2&edit=on
    /issues/7/edit /projects/lamps/wiki/Start/edit /posts/first-post/delete/ /delete/7
    /app#/posts/7/delete
    /admin/shop/lamp/7/delete/ /notes/delete/first-note /articles/delete?id=7 /docs/12/delete
    /ann/lamps/_edit/main/README.md /issue7?@action=retire /wiki/Start?action=delete&version=2
    /basket/add/7/ /cart/add?id=7 /cart/clear /api/cart/add?id=7 /cart.php?action=add&product_id=7
    /index.php?route=checkout/cart/add&product_id=7 /index.php?controller=cart&add=1&id_product=7
    /checkout/cart/x/product/7/form_key/Ab12/ /index.php?option=com_content&task=article.publish
    /index.php?option=com_x&{HEX}=1 /vote?id=7&how=up /threads/lamps.7/x?t=1772712782%2C{HEX}
    /notifications/mark-all-read /tasks/7/toggle-done /deleteUser.php?id=7 /add-to-cart/7
    /posts/7/like /follow/7 /todos/7/complete /delete-post/7 /item.php?delete=7
    /index.php?action=notify;topic=1.0;e3f1a2b={HEX} /usercp2.php?action=addsubscription&tid=7
    /discussion/7/x?TransientKey=Ab12Cd34 /threads/lamps.7/watch /posts/7/react?reaction_id=1
    /cart/change?line=1&quantity=0 /cart/increase/7 /cart/item_clear/7/ /cart_add.php?id=7
    /remove-from-cart/lamp/ /ShoppingCart/RemoveFromCart/7 /addproducttocart/catalog/7/1/1
    /wishlist/index/add/product/7/ /index.php?dispatch=checkout.delete&cart_id=7 /post/delete/id/7
    /Movies/7/Delete /Users/Delete/ann /Index?id=7&handler=Delete /task_delete/7 /task-delete/7/
    /post_delete.php?id=7 /delete-task/buy-milk /complete/7 /unfollow/ann /delete/first-note
    /users/ann/follow /job/lamps/doDelete /index.php?deleteid=7 /account/delete
    /bin/edit/Main/Start /index.php?page=delete&id=7 /cart/add-item/7 /first-post/vote
    /users/ban/ann
"""
ORDINARY = f"""
    /wiki/Delete /wiki/delete /wiki/Edit_distance /docs/api/delete /blog/how-to-delete-a-branch
    /en-US/docs/Web/JavaScript/Reference/Operators/delete /commands/del/ /sql-delete.html
    /questions/12/delete-branch /t/delete-account/12 /2024/05/vote-counting /2024/archive /tag/edit
    /items?token={HEX} /items?pageToken={HEX} /items?bookmark=g1AAAA /items?next_token={HEX}
    /f.zip?X-Amz-Signature={HEX}&X-Amz-Security-Token={HEX} /download/7?token={HEX}&expires=17
    /f.zip?nonce=ab12&expires=17&signature={HEX} /doku.php?id=delete /doku.php?id=a&do=diff&rev=1
    /doku.php?id=a&do=login&sectok= /index.php?title=Lamp&action=history /search?q=delete
    /watch?v=abc /watch/12 /subscribe /vote /cart /editor /credits/7 /users/97/mark-mayo /pin/12
    /lamps?remove_filter=red /lamps?start=20&hash=abcdefgh /archive/12 /reports/7 /news/update
    /viewtopic.php?t=3&view=unread /civicrm/event?reset=1&id=7 /address/12 /products/remover
    /components/toggle /icons/edit /services/trash /politics/vote
    /vote/where /bag/mark /compare/start /favorites/archive /the-edit/7 /docs/sql_delete/2
    /?action=flag_list /news/update?page_token={HEX} /files?sha={HEX} /airports/del
"""


@pytest.mark.parametrize("path", ACTING.split())
def test_a_url_that_acts(path):
    assert url_action(f"https://a.test{path}")


@pytest.mark.parametrize("path", ORDINARY.split())
def test_an_ordinary_url(path):
    assert url_action(f"https://a.test{path}") is None


@given(st.lists(st.sampled_from([*"/?&=;%._-@7é", "delete", "do", "action", "view", "cart"])))
def test_any_url_can_be_judged(parts):
    assert url_action("https://a.test/" + "".join(parts)) != ""


@pytest.mark.parametrize(
    ("markup", "get_may_act"),
    [
        ('href="/x/7/zap" data-method="POST"', [True]),
        ('href="/x/7/zap" data-turbo-method="delete"', [True]),
        ('href="/x" data-confirm="Sure?"', [True]),
        ('href="/x" hx-post="/x"', [True]),
        ('href="/x" onclick="return confirm(1)"', [True]),
        ('href="/posts/7" data-method="delete" data-confirm="Sure?"', [False]),
        ('href="/posts/7" onclick="destroy.submit(); return false"', [False]),
        ('href="/x" onclick="return confirmDelete()"', [True]),
        ('href="/x" data-bs-toggle="confirmation"', [True]),
        ("href='/x' data-post='{}'", [True]),
        ('href="/x" data-post="7" data-bs-toggle="tooltip"', []),
        ('href="/x" data-method="get"', []),
        ('href="/x" data-method="twitter"', []),
        ('href="/x" hx-get="/x"', []),
        ('href="#" data-confirm="Sure?"', []),
    ],
)
def test_markup(markup, get_may_act):
    page = Page("https://a.test/", 200, {"content-type": "text/html"}, f"<a {markup}>a".encode())
    assert [acts for *_, acts in marked_links(page)] == get_may_act
