-- Planted: each page outlives the nursery, so a small old generation is collected again and again.
import Control.Exception (evaluate)
import Work

main :: IO ()
main = forM_ [1 .. 150] $ \n -> do
  request "render" n $ do
    let page = concatMap show [n .. n + 30000 :: Int]
    _ <- evaluate (length page)
    void (evaluate (maximum page))
  when (n `mod` 50 == 0) (sleep 400)
