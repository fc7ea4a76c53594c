"""What the words in columns' names mean, in the common languages of shops.

Case, accents, plural endings and compounding are dealt with in names.py, so each word is listed once. A word may
have several meanings, and `a+b` is a meaning of two parts.
"""

WORDS = {
    # The review and its parts
    "review": """review rev opinion experience testimonial critique recommendation rezension bewertung meinung
        erfahrung bericht avis témoignage reseña opinión valoración experiencia avaliação avaliações opinião resenha
        depoimento recensione recensioni opinione recensie beoordeling ervaring mening recension omdöme anmeldelse
        omtale arvostelu arvio opinia opinie recenzja recenze recenzie vélemény değerlendirme inceleme ulasan отзыв
        відгук рецензия мнение κριτική 评论 評論 评价 評價 点评 レビュー 口コミ クチコミ 感想 리뷰 후기 상품평
        مراجعة รีวิว समीक्षा""",
    "text": """text txt body content contents message msg inhalt nachricht texte contenu corps texto contenido
        cuerpo mensaje conteúdo mensagem testo contenuto tekst inhoud innehåll teksti treść obsah szöveg metin
        içerik içeriği isi teks текст содержание сообщение 内容 內容 正文 文本 本文 テキスト 내용 본문 نص""",
    "comment": """comment remark verbatim kommentar anmerkung commentaire comentario comentário commento commenti
        opmerking commentaar kommentti komentarz komentář comentariu yorum komentar комментарий коментар σχόλιο 留言
        コメント 댓글 코멘트 تعليق hozzászólás""",
    "feedback": "feedback",
    "description": """description desc detail beschreibung descripción descrição descrizione beschrijving
        omschrijving opis açıklama описание 描述 説明 설명""",
    "title": """title headline heading header summary subject caption titel überschrift betreff zusammenfassung
        titre résumé título asunto resumen resumo titolo rubrik otsikko tytuł titlu başlık başlığı judul заголовок
        тема 标题 標題 タイトル 件名 見出し 제목 عنوان""",
    "pros": """pros advantage strength benefit liked vorteil avantage ventaja vantagem vantagens prós pregi vantaggi
        pluspunt voordelen zalety klady artıları достоинства преимущества плюсы переваги 优点 優點 良い点 良かった点
        장점""",
    "cons": """cons improvement disadvantage weakness drawback disliked nachteil contra kontra inconvénient
        desventaja desvantagem desvantagens difetti svantaggi minpunt nadelen wady zápory eksileri недостатки минусы
        недоліки 缺点 缺點 悪い点 気になる点 단점""",
    "positive": "positive positiv positif positivo positief pos pro plus good",
    "negative": "negative negativ négatif negativo negatief neg con minus bad",
    # Its rating
    "rating": """rating rated valuation star grade bewertung stern note étoile notation évaluation estrella
        calificación valoración puntuación nota estrela avaliação classificação stelle stella voto valutazione ster
        sterren beoordeling waardering cijfer betyg stjärnor stjerner vurdering karakter arvosana tähdet ocena
        gwiazdki hodnocení értékelés puan yıldız bintang penilaian оценка рейтинг звезды оцінка βαθμολογία 评分 評分
        星级 星 打分 評価 評点 おすすめ度 おすすめレベル
        満足度 평점 별점 تقييم คะแนน रेटिंग csillag sao نجوم""",
    "score": "score scoring rate point punkte punteggio балл 分数 得分 点数 점수 スコア",
    "overall": "overall general gesamt global globale geral общая 综合 総合",
    "average": """average avg mean aggregate durchschnitt moyenne promedio média medio gemiddelde średnia ortalama
        средний средняя 平均 평균""",
    "scale": "max min best worst range scale ratio percent percentage pct share weighted distribution histogram",
    # Its votes
    "helpful": """helpful useful hilfreich nützlich utile utili útil úteis nuttig behulpzaam hjälpsam nyttig
        hyödyllinen pomocna pomocne przydatna przydatne užitečné faydalı yararlı membantu полезно полезный полезен
        корисно 有用 有帮助 有幫助 参考になった 役に立った 役立ち 도움 유용 مفيد उपयोगी hasznos""",
    "helpfulness": "helpfulness usefulness utilité utilidad utilidade полезность",
    "helpful+not": """unhelpful useless inutile inútil nieprzydatna niepomocna faydasız бесполезно 无用 没用 沒用
        没有用 参考にならなかった 役に立たなかった""",
    "up": "up hoch arriba omhoog вверх",
    "down": "down runter abajo omlaag вниз",
    "like": """like kudos heart agree gefällt aime jaime gusta curtida gostei piace polubienia beğeni suka лайк
        нравится 点赞 赞 讚 いいね 좋아요 공감 추천 إعجاب إعجابات""",
    "like+not": "dislike disagree beğenmeme дизлайк 踩 반대 싫어요 비공감 비추천",
    "thumb": "thumb daumen pouce pulgar duim",
    "vote": "vote voted voter stimme voto voti stem stemmen röster głosy hlasy oy голос голосов 投票 票 투표",
    "yes": "yes numerator ja oui sí sim tak да",
    "not": "no not non nicht nein não niet nee nie inte ikke ei değil не нет 不 없음 안",
    "found": "found find marked people fanden",
    "total": "total tot all gesamt insgesamt totale totaal totalt łącznie toplam всего 总 總 合計 총",
    "sum": "sum",
    "denominator": "denominator outof",
    "count": """count cnt num number nb nbr nr amount anzahl zahl nombre número cantidad quantidade aantal antal
        liczba počet sayısı jumlah количество число кол 数 數 数量 人数 件数 수 개수 n عدد""",
    "funny": "funny",
    "cool": "cool",
    # The product
    "product": """product prod item article goods artikel produkt ware produit producto artículo produto prodotto
        articolo tuote vara vare towar produs termék ürün produk barang товар продукт изделие προϊόν 商品 产品 產品
        製品 宝贝 상품 제품 منتج สินค้า उत्पाद""",
    "thing": """business listing app application hotel restaurant place venue property book movie film game course
        model clothing recipe wine beer drug album attraction tour offer software car entity package
        buch modell livre modèle hôtel libro modelo película livro filme modello модель книга отель фильм игра
        酒店 景点 游戏 餐厅 电影 型号 ホテル 作品 영화 호텔""",
    "page": "page post",
    "seller": """shop store company location branch seller merchant vendor airline employer firm unit filiale
        boutique magasin tienda loja negozio winkel sklep mağaza магазин 店铺 店舗 매장""",
    "parent": "parent master group",
    "variant": "variant variation variante child",
    "product+id": "asin pid spu",
    "sku": "sku gtin ean upc isbn mpn barcode jan артикул 品番 货号",
    "handle": "handle slug",
    "key": "key",
    "id": """id identifier uid uuid guid code ref reference number num nr no nummer kennung numéro identifiant
        référence código codice numero numer kod kodu koodi tunnus код номер ид идентификатор 编号 編號 编码 番号
        コード 번호 코드 pk رقم""",
    "name": """name bezeichnung nom libellé nombre nome naam namn navn nimi nazwa název nume adı ad nama название
        наименование назва имя 名称 名稱 名 이름 명 اسم""",
    "url": "url uri link href permalink lien enlace ссылка 链接",
    "category": """category categories cat kategorie catégorie categoría categorie kategoria kategori категория 分类
        类别 カテゴリ カテゴリー 카테고리""",
    "main": "main primary",
    "fact": """brand manufacturer price marke hersteller preis marque prix marca precio preço prezzo merk prijs
        marka cena fiyat бренд производитель цена 品牌 价格 ブランド 価格 브랜드 가격""",
    # When
    "date": """date dt datum fecha data dato päivämäärä päivä pvm tarih tarihi tanggal дата ημερομηνία 日期 日付
        日時 日 날짜 일자 일 일시 تاريخ วันที่ तारीख ngày""",
    "time": "time timestamp datetime ts unix epoch zeit zeitpunkt zeitstempel heure hora czas время 时间 時間 시간",
    "created": """created create creation submitted submission written added erstellt verfasst créé création creado
        creación criado criação creato aangemaakt создан создания 创建 作成 작성 등록""",
    "published": """published publish publication posted post veröffentlicht publié publicado publicación publicação
        pubblicato gepubliceerd geplaatst опубликован публикации 发布 发表 投稿 公開 게시""",
    "created+time": "ctime",
    "updated": "updated update modified modification edited last changed aktualisiert geändert modifié 更新 수정 mtime",
    # Moderation
    "status": """status moderation moderated approval visibility statut freigabe modération moderación situação
        aprovação moderacja durum onay статус модерация 状态 审核 ステータス 状態 상태 حالة""",
    "state": "state état estado stato stan",  # which may be a part of a country
    "shown": """approved visible public live active shown show displayed display enabled accepted curated
        freigegeben freigeschaltet sichtbar aktiv approuvé validé aprobado aprovado approvato goedgekeurd одобрен
        validate validated actif activo ativo aktywny zatwierdzony aktif активность 显示 承認 表示 전시 노출""",
    "hidden": """hidden hide spam rejected deleted removed blocked banned unpublished unapproved archived pending
        withheld suppressed disabled versteckt verborgen abgelehnt gesperrt masqué rejeté oculto rechazado nascosto
        скрыт спам 非公開 隐藏""",
    # Other people, and other things
    "user": """user reviewer author customer consumer client buyer shopper guest member profile my your nick
        nickname owner account kunde kunden autor benutzer nutzer verfasser auteur utilisateur cliente usuario
        utente autore klant gebruiker kund asiakas käyttäjä klient użytkownik kullanıcı müşteri yazar pengguna автор
        käufer 購入者 购买者
        пользователь покупатель клиент 用户 用戶 买家 作者 会员 昵称 者 人 ユーザー 작성자 사용자 고객 구매자""",
    "customer": "customer user",  # which may be only a prefix, as in `user_title`
    "reply": """reply replies replied response answer question official developer admin antwort réponse respuesta
        resposta risposta antwoord reactie svar vastaus odpowiedź yanıt cevap balasan ответ відповідь 回复 回覆 返信
        답변 답글 válasz odpověď răspuns απάντηση رد""",
    "unrelated": """device phone order purchase purchased verified stay stayed visit visited travel trip delivery
        shipping scraped scrape crawl crawled fetched retrieved extracted exported import translated translation
        language lang locale country city region address email ip age gender size color colour quantity qty photo
        image img picture video media avatar thumbnail attachment position rank index row unnamed source platform
        channel type kind tag version sentiment polarity label class topic word length char day month year week hour
        since ago playtime level badge recommend recommended currency lat lng latitude longitude report reported
        flag alt private cursor token error success job room nationality marketplace domain site website fit format
        department division sprache land stadt ort wohnort größe farbe menge bild foto alter bestellung langue pays
        ville taille couleur commande idioma país ciudad cidade talla pedido lingua paese taal язык страна город
        payment verification kauf achat compra zakupu zamówienia sipariş pembelian pesanan покупки
        购买 購入 注文 구매 주문
        размер цвет фото заказ возраст 语言 国家 地区 城市 颜色 尺码 图片 订单 年齢 性別 画像 옵션 사진""",
    "aspect": "quality service cleanliness ease comfort durability accuracy",
    "split": "split",
    "corpus": "corpus",
    "other": "other",
    # Words that add nothing. Those of a wrapper, such as `node.text`, are among them.
    "filler": """detail the a of for on at in as by to is was has this it what do did you about how many given
        reviewed full original raw plain html value values utc gmt iso local numeric external data node attributes
        fields info outer result entry record im dc der die das des von am zum für ist mir de du la le les l d j del
        el me da do di della mi van het est 的 の 돼요 이""",
}

# What reviewers' own titles say when they repeat. A product's name seldom does.
PRAISE_AND_BLAME = """good great nice fine ok okay love loved like excellent perfect awesome amazing best better bad
    poor terrible awful worst disappointed disappointing recommend recommended works worth value not so very really
    it this product item quality price one two three four five stars
    gut super toll top klasse sehr nicht enttäuscht bien bon très parfait déçu bueno buena muy excelente perfecto
    malo bom ótimo muito ruim ottimo buono goed prima polecam dobry iyi güzel harika kötü bagus mantap отлично хорошо
    супер плохо ممتاز جيد رائع 好 满意 不错 一般 推荐 良い 満足 最高 残念 普通 좋아요 만족 최고 추천"""
