<?xml version="1.0" encoding="UTF-8"?>
<feed>
  <version>2.3</version>
  <publisher><name>Acme</name></publisher>
  <reviews>
    <review>
      <review_id>r1</review_id><reviewer><name>Shopper 1</name></reviewer>
      <review_timestamp>2026-03-01T00:00:00Z</review_timestamp><content>Kurulumu yarım saat sürdü, raflar sağlam.</content>
      <review_url type="group">https://shop.example/Kitaplık</review_url>
      <ratings><overall min="1" max="5">5</overall></ratings>
      <products><product>
        <product_ids><brands><brand>Acme</brand></brands></product_ids>
        <product_name>Made-up Kitaplık</product_name><product_url>https://shop.example/Kitaplık</product_url>
      </product></products>
      <is_spam>false</is_spam><collection_method>unsolicited</collection_method>
    </review>
    <review>
      <review_id>r2</review_id><reviewer><name>Shopper 2</name></reviewer>
      <review_timestamp>2026-03-02T00:00:00Z</review_timestamp><content>Masa biraz sallanıyor.</content>
      <review_url type="group">https://shop.example/Masa</review_url>
      <ratings><overall min="1" max="5">4</overall></ratings>
      <products><product>
        <product_ids><brands><brand>Acme</brand></brands><skus><sku>8680000000001</sku></skus></product_ids>
        <product_name>Made-up Masa</product_name><product_url>https://shop.example/Masa</product_url>
      </product></products>
      <is_spam>false</is_spam><collection_method>unsolicited</collection_method>
    </review>
    <review>
      <review_id>r3</review_id><reviewer><name>Shopper 3</name></reviewer>
      <review_timestamp>2026-03-03T00:00:00Z</review_timestamp><content>İki vida eksik çıktı.</content>
      <review_url type="group">https://shop.example/Kitaplık</review_url>
      <ratings><overall min="1" max="5">3</overall></ratings>
      <products><product>
        <product_ids><brands><brand>Acme</brand></brands></product_ids>
        <product_name>Made-up Kitaplık</product_name><product_url>https://shop.example/Kitaplık</product_url>
      </product></products>
      <is_spam>false</is_spam><collection_method>unsolicited</collection_method>
    </review>
    <review>
      <review_id>r4</review_id><reviewer><name>Shopper 4</name></reviewer>
      <review_timestamp>2026-03-04T00:00:00Z</review_timestamp><content>Çekmece zor kapanıyor.</content>
      <review_url type="group">https://shop.example/Komodin</review_url>
      <ratings><overall min="1" max="5">2</overall></ratings>
      <products><product>
        <product_ids><brands><brand>Acme</brand></brands></product_ids>
        <product_name>Made-up Komodin</product_name><product_url>https://shop.example/Komodin</product_url>
      </product></products>
      <is_spam>false</is_spam><collection_method>unsolicited</collection_method>
    </review>
  </reviews>
</feed>
